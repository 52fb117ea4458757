#include "analysis/hang/standstill_pace.h"

#include "analysis/hang/standstill_steps.h"
#include "otf2/write/brackets.h"

enum move { MOVES_NOT, MOVES_BY_POLL, MOVES_BY_CALL, MOVES_BY_EXCHANGE };

struct advance {
    enum move move;
    ticks time;
    uint64_t place; /* The call, and whether the lane enters it, leaves it or is in it. */
};

struct reading {
    struct query *query;
    uint32_t lane;
    const struct region *regions;
};

static bool is_exchange(enum event_kind kind) {
    return kind == EVENT_RECEIVE || kind == EVENT_RECEIVE_COMPLETE || kind == EVENT_SEND_COMPLETE ||
           kind == EVENT_PROBED_RECEIVE || kind == EVENT_PROBED_COMPLETE ||
           kind == EVENT_COLLECTIVE_END || kind == EVENT_COLLECTIVE_COMPLETE;
}

static struct advance advance_at(const struct reading *reading, const struct decoded_leaf *decoded,
                                 size_t step) {
    const struct event *event = &decoded->batch.events[step];
    bool leaves = event->kind == EVENT_LEAVE || event->kind == EVENT_CONTEXT_LEAVE;
    uint32_t path = leaves ? decoded_leaf_path_before(decoded, step) : decoded->steps[step].path;
    uint32_t region = paths_get(reading->query->index->paths, path)->region;
    /* The callers in a calling context depend on the latest sample. */
    bool has_context = event->kind == EVENT_CONTEXT_ENTER || event->kind == EVENT_CONTEXT_LEAVE;
    struct advance advance = {MOVES_NOT, event->time,
                              map_pair(has_context ? region : path, event->kind)};
    if (is_exchange(event->kind))
        advance.move = MOVES_BY_EXCHANGE;
    else if (event_moves_stack(event->kind) && !event_is_sample(&decoded->batch, event))
        advance.move = region != NONE && reading->regions[region].mpi.blocking == BLOCKS_POLLING
                           ? MOVES_BY_POLL
                           : MOVES_BY_CALL;
    return advance;
}

static size_t events_of(const struct decoded_leaf *decoded) {
    return SMALLER(decoded->count, decoded->batch.count);
}

/* The last advance. In a loop that polls in vain, that is the last exchange. */
static struct advance find_last(const struct reading *reading, struct pace *pace) {
    const struct tree *tree = index_tree(reading->query->index, reading->lane);
    struct advance last[MOVES_BY_EXCHANGE + 1] = {0};
    size_t poll_moves = 0;
    for (size_t leaf = first_leaf_looked_at(tree); leaf < tree_leaf_count(tree); leaf++) {
        const struct decoded_leaf *decoded = query_decode(reading->query, reading->lane, leaf);
        for (size_t step = 0; step < events_of(decoded); step++) {
            struct advance advance = advance_at(reading, decoded, step);
            last[advance.move] = advance;
            poll_moves += advance.move == MOVES_BY_POLL;
            if (advance.move == MOVES_BY_EXCHANGE) {
                last[MOVES_BY_CALL] = (struct advance){MOVES_BY_CALL, advance.time, advance.place};
                poll_moves = 0;
            }
        }
    }
    pace->last_exchange = last[MOVES_BY_EXCHANGE].time;
    /* A poll that succeeds is left after its exchange. */
    return last[poll_moves > 1 ? MOVES_BY_EXCHANGE : MOVES_BY_CALL];
}

static void note_stay(struct pace *pace, struct advance last, struct advance from, ticks until) {
    if (from.move == MOVES_NOT || from.place != last.place)
        return;
    pace->is_familiar = true;
    pace->longest_stay = LARGER(pace->longest_stay, until - from.time);
}

struct pace pace_read(struct query *query, uint32_t lane, ticks least_stay) {
    const struct reading reading = {query, lane, query->index->definitions->regions.items};
    const struct tree *tree = index_tree(query->index, lane);
    struct pace pace = {0};
    struct advance last = find_last(&reading, &pace);
    pace.is_known = last.move != MOVES_NOT;
    pace.last_advance = last.time;
    struct advance from = {0};
    for (size_t leaf = 0; pace.is_known && leaf < tree_leaf_count(tree); leaf++) {
        const struct leaf *start = &tree->leaves.items[leaf];
        if (cancelled(query->cancel) ||
            (leaf < first_leaf_looked_at(tree) && start[1].start - start->start < least_stay)) {
            note_stay(&pace, last, from, start->start);
            from.move = MOVES_NOT;
            continue;
        }
        const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
        for (size_t step = 0; step < events_of(decoded); step++) {
            struct advance advance = advance_at(&reading, decoded, step);
            if (advance.move < last.move)
                continue;
            note_stay(&pace, last, from, advance.time);
            from = advance;
        }
    }
    return pace;
}
