#include "index/mpi/collectives.h"

#include "base/search.h"
#include "otf2/events/fields.h"

static bool read_end(const struct decoded_leaf *decoded, size_t step,
                     struct collective_event *fields) {
    const struct event *event = &decoded->batch.events[step];
    return step < decoded->batch.count && event->kind == EVENT_COLLECTIVE_END &&
           read_collective(&decoded->batch, event, fields);
}

struct own_search {
    const struct call *call;
    struct collective *collective;
    size_t steps_left;
    bool found;
};

static bool is_own_end(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct own_search *search = context;
    search->found = decoded->steps[step].path == search->call->path &&
                    read_end(decoded, step, &search->collective->fields);
    return search->found || position_of(decoded->leaf, step) <= search->call->enter ||
           search->steps_left-- == 0;
}

bool call_holds_record(struct query *query, const struct call *call, position step) {
    if (step < call->enter || step >= call->leave)
        return false;
    const struct decoded_leaf *decoded = query_decode(query, call->lane, step / POSITIONS_PER_LEAF);
    return step % POSITIONS_PER_LEAF < decoded->count &&
           decoded->steps[step % POSITIONS_PER_LEAF].path == call->path;
}

static bool starts_nonblocking(struct query *query, const struct call *call,
                               struct collective *collective) {
    const struct nonblocking *last =
        nonblocking_started_before(query->index, call->lane, call->leave).collective;
    if (!last || !call_holds_record(query, call, last->start) ||
        !nonblocking_fields(query, last, &collective->fields))
        return false;
    collective->started = last;
    return true;
}

bool collective_of_call(struct query *query, const struct call *call,
                        struct collective *collective) {
    *collective = (struct collective){0};
    /* The record stands just before the leave, with at most a few counters between. */
    struct own_search search = {call, collective, BATCH_SIZE, false};
    collective->end = query_search(query, call->lane, call->leave - 1, BACKWARD,
                                   &(struct search){.accept = is_own_end, .context = &search});
    bool found = search.found || starts_nonblocking(query, call, collective);
    return found && collective->fields.communicator != NONE;
}

static bool mark_is_by(const struct collective_mark *mark, struct collective_mark limit) {
    return mark->communicator < limit.communicator ||
           (mark->communicator == limit.communicator && mark->leaf <= limit.leaf &&
            mark->before <= limit.before);
}

/* The last mark on a communicator that is at or before both a leaf and an ordinal. */
static const struct collective_mark *find_mark(const struct lane_index *lane, uint32_t communicator,
                                               size_t leaf, uint64_t ordinal) {
    struct collective_mark limit = {communicator, ordinal, leaf};
    size_t count = count_while(i, lane ? lane->collectives.count : 0,
                               mark_is_by(&lane->collectives.items[i], limit));
    const struct collective_mark *mark = count > 0 ? &lane->collectives.items[count - 1] : NULL;
    return mark && mark->communicator == communicator ? mark : NULL;
}

struct counting {
    uint32_t communicator;
    uint64_t passed;
    uint64_t wanted; /* Stops at this ordinal or this position, whichever is first. */
    position limit;
    size_t last_leaf;
    bool found;
};

static bool count_collective(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct counting *counting = context;
    struct collective_event fields;
    if (decoded->leaf > counting->last_leaf)
        return true;
    if (!read_end(decoded, step, &fields) || fields.communicator != counting->communicator)
        return false;
    counting->found =
        counting->passed == counting->wanted || position_of(decoded->leaf, step) == counting->limit;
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

/* What tells one collective from the others on its communicator. */
struct identity {
    struct started started; /* If it does not block; */
    uint64_t ordinal;       /* else its number among those that do. */
};

static bool find_member(struct query *query, uint32_t rank, uint32_t communicator,
                        const struct identity *identity, struct call *member) {
    if (identity->started.collective) {
        struct started other = nonblocking_counterpart(query->index, identity->started, rank);
        return other.collective &&
               call_after_step(query, other.lane, other.collective->start, INNERMOST, member);
    }
    uint32_t lane = collective_lane(query->index, rank, communicator);
    struct counting counting = {
        .communicator = communicator, .wanted = identity->ordinal, .limit = NO_POSITION};
    return lane != NONE &&
           call_after_step(query, lane, count_from_mark(query, lane, &counting), INNERMOST, member);
}

static void add_members(struct query *query, uint32_t comm_group_index,
                        const struct identity *identity, struct collective *collective) {
    if (comm_group_index == NONE)
        return;
    const struct comm_group *comm_group =
        &query->index->definitions->comm_groups.items[comm_group_index];
    uint32_t communicator = collective->fields.communicator;
    collective->size += comm_group->size;
    for (uint32_t i = 0;
         i < comm_group->size && comm_group->sorted_ranks[i] != NONE && !cancelled(query->cancel);
         i++) {
        struct call member;
        if (find_member(query, comm_group->sorted_ranks[i], communicator, identity, &member))
            array_push(&collective->members, member);
    }
}

/* Returns false if the order of the caller's collectives is not known. */
static bool identify(struct query *query, const struct call *call,
                     const struct collective *collective, struct identity *identity) {
    uint32_t rank = rank_of(query->index->definitions, call->lane);
    uint32_t communicator = collective->fields.communicator;
    *identity = (struct identity){.started = {collective->started, call->lane}};
    if (collective->started)
        return nonblocking_counterpart(query->index, identity->started, rank).collective != NULL;
    struct counting own = {
        .communicator = communicator, .wanted = UINT64_MAX, .limit = collective->end};
    bool ordered = collective_lane(query->index, rank, communicator) != NONE &&
                   count_from_mark(query, call->lane, &own) != NO_POSITION;
    identity->ordinal = own.passed;
    return ordered;
}

void collective_find_members(struct query *query, const struct call *call,
                             struct collective *collective) {
    const struct definitions *definitions = query->index->definitions;
    uint32_t communicator = collective->fields.communicator;
    const struct communicator *used = &definitions->communicators.items[communicator];
    struct identity identity;
    if (used->self || !identify(query, call, collective, &identity)) {
        collective->size = used->self || used->comm_group == NONE
                               ? 1
                               : definitions->comm_groups.items[used->comm_group].size;
        array_push(&collective->members, *call);
        return;
    }
    add_members(query, used->comm_group, &identity, collective);
    add_members(query, used->other_group, &identity, collective);
}
