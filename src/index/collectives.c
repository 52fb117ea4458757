#include "index/collectives.h"

#include "otf2/fields.h"

static bool read_end(const struct replay *replay, size_t step, struct collective_event *fields) {
    const struct event *event = &replay->batch.events[step];
    return step < replay->batch.count && event->kind == EVENT_COLLECTIVE_END &&
           read_collective(&replay->batch, event, fields);
}

struct own_search {
    const struct call *call;
    struct collective *collective;
    size_t steps_left;
    bool found;
};

static bool is_own_end(void *context, const struct replay *replay, size_t step) {
    struct own_search *search = context;
    search->found = replay->steps[step].path == search->call->path &&
                    read_end(replay, step, &search->collective->fields);
    return search->found || position_of(replay->leaf, step) <= search->call->enter ||
           search->steps_left-- == 0;
}

bool collective_of_call(struct query *query, const struct call *call,
                        struct collective *collective) {
    *collective = (struct collective){0};
    /* The record stands just before the leave, with at most a few counters between. */
    struct own_search search = {call, collective, BATCH_SIZE, false};
    collective->end = query_search(query, call->lane, call->leave - 1, BACKWARD,
                                   &(struct search){.accept = is_own_end, .context = &search});
    return search.found && collective->fields.communicator != NONE;
}

/* The last mark on a communicator that is at or before both a leaf and an ordinal. */
static const struct collective_mark *find_mark(const struct lane_index *lane, uint32_t communicator,
                                               size_t leaf, uint64_t ordinal) {
    size_t count = 0;
    for (size_t high = lane ? lane->collectives.count : 0; count < high;) {
        size_t middle = count + (high - count) / 2;
        const struct collective_mark *mark = &lane->collectives.items[middle];
        if (mark->communicator < communicator ||
            (mark->communicator == communicator && mark->leaf <= leaf && mark->before <= ordinal))
            count = middle + 1;
        else
            high = middle;
    }
    return count > 0 && lane->collectives.items[count - 1].communicator == communicator
               ? &lane->collectives.items[count - 1]
               : NULL;
}

struct counting {
    uint32_t communicator;
    uint64_t passed;
    uint64_t wanted; /* Stops at this ordinal or this position, whichever is first. */
    position limit;
    size_t last_leaf;
    bool found;
};

static bool count_collective(void *context, const struct replay *replay, size_t step) {
    struct counting *counting = context;
    struct collective_event fields;
    if (replay->leaf > counting->last_leaf)
        return true;
    if (!read_end(replay, step, &fields) || fields.communicator != counting->communicator)
        return false;
    counting->found =
        counting->passed == counting->wanted || position_of(replay->leaf, step) == counting->limit;
    counting->passed += !counting->found;
    return counting->found;
}

static position count_from_mark(struct query *query, uint32_t lane, struct counting *counting) {
    const struct collective_mark *mark =
        find_mark(index_lane(query->index, lane), counting->communicator,
                  counting->limit / POSITIONS_PER_LEAF, counting->wanted);
    if (!mark)
        return NO_POSITION;
    counting->passed = mark->before;
    counting->last_leaf = mark->leaf + LEAVES_PER_COLLECTIVE_MARK;
    position end = query_search(query, lane, position_of(mark->leaf, 0), FORWARD,
                                &(struct search){.accept = count_collective, .context = counting});
    return counting->found ? end : NO_POSITION;
}

/* The one lane of a rank that ran collectives on a communicator, or NONE. */
static uint32_t collective_lane(const struct index *index, uint32_t rank, uint32_t communicator) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    uint32_t found = NONE;
    for (uint32_t lane = process->first_lane; lane < process->first_lane + process->lane_count;
         lane++) {
        if (!find_mark(index_lane(index, lane), communicator, SIZE_MAX, UINT64_MAX))
            continue;
        if (found != NONE)
            return NONE;
        found = lane;
    }
    return found;
}

static void add_members(struct query *query, uint32_t team_index, uint64_t ordinal,
                        struct collective *collective) {
    if (team_index == NONE)
        return;
    const struct team *team = &query->index->definitions->teams.items[team_index];
    uint32_t communicator = collective->fields.communicator;
    collective->size += team->size;
    for (uint32_t i = 0;
         i < team->size && team->sorted_ranks[i] != NONE && !cancelled(query->cancel); i++) {
        uint32_t lane = collective_lane(query->index, team->sorted_ranks[i], communicator);
        struct counting counting = {
            .communicator = communicator, .wanted = ordinal, .limit = NO_POSITION};
        struct call member;
        if (lane != NONE && call_after_step(query, lane, count_from_mark(query, lane, &counting),
                                            INNERMOST, &member))
            array_push(&collective->members, member);
    }
}

void collective_find_members(struct query *query, const struct call *call,
                             struct collective *collective) {
    const struct definitions *definitions = query->index->definitions;
    uint32_t communicator = collective->fields.communicator;
    const struct communicator *used = &definitions->communicators.items[communicator];
    struct counting own = {
        .communicator = communicator, .wanted = UINT64_MAX, .limit = collective->end};
    bool ordered =
        collective_lane(query->index, rank_of(definitions, call->lane), communicator) != NONE;
    if (used->self || !ordered || count_from_mark(query, call->lane, &own) == NO_POSITION) {
        collective->size =
            used->self || used->team == NONE ? 1 : definitions->teams.items[used->team].size;
        array_push(&collective->members, *call);
        return;
    }
    add_members(query, used->team, own.passed, collective);
    add_members(query, used->other_team, own.passed, collective);
}
