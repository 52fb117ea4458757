#include "index/query/events.h"

struct lane_reader {
    struct cursor cursor;
    struct batch batch;
};

/* The kinds that a summary does not list. The messages are a run of kinds. */
#define UNLISTED_KINDS                                                                             \
    (kind_bit(EVENT_ENTER) | kind_bit(EVENT_LEAVE) |                                               \
     (kind_bit(EVENT_PROBED_COMPLETE + 1) - kind_bit(EVENT_SEND)))

static const struct tree *tree_of(const struct event_iterator *events) {
    return index_tree(events->index, events->current.lane);
}

static bool may_hold(const struct event_iterator *events, const struct summary *summary) {
    return (summary->kinds | UNLISTED_KINDS) & events->kinds ||
           (events->with_outermost_calls && summary->min_depth == 0);
}

struct leaf_search {
    const struct event_iterator *events;
    size_t found;
};

static enum visit find_leaf(void *context, const struct tree_node *node) {
    struct leaf_search *search = context;
    if (!may_hold(search->events, node->summary))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    search->found = node->first_leaf;
    return VISIT_STOP;
}

static void read_batch(const struct event_iterator *events, const struct leaf *leaf) {
    struct lane_reader *reader = events->reader;
    cursor_seek(&reader->cursor, leaf->offset, leaf->start);
    reader->batch.count = 0;
    cursor_read(&reader->cursor, &reader->batch);
    if (reader->batch.count < leaf->events)
        atomic_store(&events->index->stale, true);
    reader->batch.count = SMALLER(reader->batch.count, leaf->events);
}

/* Goes on to the nearest leaf that may hold a wanted event. Returns false if there is none. */
NEVER_INLINE static bool go_to_next_leaf(struct event_iterator *events) {
    const struct tree *tree = tree_of(events);
    bool forward = events->direction == FORWARD;
    size_t first = forward ? events->leaf + 1 : events->first_leaf;
    size_t end = forward ? events->end_leaf : SMALLER(events->leaf, events->end_leaf);
    events->next = SIZE_MAX;
    if (first >= end || events->leaves_left == 0 || cancelled(events->cancel))
        return false;
    struct leaf_search search = {events, forward ? first : end - 1};
    if (!may_hold(events, &tree->leaves.items[search.found].summary)) {
        search.found = SIZE_MAX;
        tree_visit(tree, first, end, events->direction, find_leaf, &search);
    }
    if (search.found == SIZE_MAX)
        return false;
    events->leaves_left--;
    events->leaf = search.found;
    events->next = forward ? 0 : BATCH_SIZE;
    if (events->reader)
        read_batch(events, &tree->leaves.items[events->leaf]);
    return true;
}

/* Moves one lane of a merge to its next event. Returns false at the lane's end. */
static inline bool advance(struct event_iterator *lane) {
    while (!events_find_in_batch(lane))
        if (!go_to_next_leaf(lane))
            return false;
    return true;
}

struct event_iterator events_from_step(struct query *query, uint32_t lane, kind_mask kinds,
                                       position step, enum direction direction) {
    size_t leaves = tree_leaf_count(index_tree(query->index, lane));
    bool is_in_lane = step / POSITIONS_PER_LEAF < leaves;
    return (struct event_iterator){.leaves_left = SIZE_MAX,
                                   .index = query->index,
                                   .cancel = query->cancel,
                                   .kinds = kinds,
                                   .window = ALL_TIME,
                                   .direction = direction,
                                   .query = query,
                                   .end_leaf = is_in_lane ? leaves : 0,
                                   .leaf = step / POSITIONS_PER_LEAF,
                                   .next = is_in_lane ? step % POSITIONS_PER_LEAF : SIZE_MAX,
                                   .current = {.lane = lane, .batch = &query->decoded.batch}};
}

struct event_iterator events_of_lane(struct query *query, uint32_t lane, kind_mask kinds,
                                     struct range window, enum direction direction) {
    const struct tree *tree = index_tree(query->index, lane);
    size_t first = LARGER(tree_leaves_before(tree, window.begin), 1) - 1;
    size_t end = tree_leaves_before(tree, window.end);
    position start = direction == FORWARD ? position_of(first, 0) : position_of(end, 0) - 1;
    struct event_iterator events = events_from_step(query, lane, kinds, start, direction);
    events.window = window;
    events.first_leaf = first;
    events.end_leaf = end;
    return events;
}

static void close_lane(struct event_iterator *lane) {
    cursor_close(&lane->reader->cursor);
    free(lane->reader);
}

void events_add_lane(struct event_iterator *events, uint32_t lane) {
    const struct tree *tree = index_tree(events->index, lane);
    if (tree->events == 0 || !((tree_kinds(tree) | UNLISTED_KINDS) & events->kinds))
        return;
    struct lane_reader *reader = memory_new(1, sizeof *reader);
    struct event_iterator own = {.leaves_left = SIZE_MAX,
                                 .index = events->index,
                                 .cancel = events->cancel,
                                 .kinds = events->kinds,
                                 .window = ALL_TIME,
                                 .reader = reader,
                                 .end_leaf = tree_leaf_count(tree),
                                 .leaf = SIZE_MAX, /* The one before the first. */
                                 .current = {.lane = lane, .batch = &reader->batch}};
    if (cursor_open(&reader->cursor, events->index->archive, lane) != 0) {
        atomic_store(&events->index->stale, true);
        free(reader);
    } else if (advance(&own)) {
        merge_heap_add(&events->order,
                       merge_entry_of(own.current.event->time, 0, (uint32_t)events->lanes.count));
        array_push(&events->lanes, own);
    } else {
        close_lane(&own);
    }
}

struct event_iterator events_of_lanes(struct index *index, uint32_t first_lane, uint32_t count,
                                      kind_mask kinds, const cancel_token *cancel) {
    struct event_iterator events = {.index = index, .cancel = cancel, .kinds = kinds};
    for (uint32_t lane = first_lane; lane < first_lane + count; lane++)
        events_add_lane(&events, lane);
    return events;
}

struct event_iterator events_of_rank(struct index *index, uint32_t rank, kind_mask kinds,
                                     const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    return events_of_lanes(index, process->first_lane, process->lane_count, kinds, cancel);
}

void events_close(struct event_iterator *events) {
    array_each(lane, &events->lanes)
        close_lane(lane);
    array_free(&events->lanes);
    array_free(&events->order);
}

const struct lane_event *events_next_in_lane(struct event_iterator *events) {
    do {
        if (events->next == SIZE_MAX ||
            !may_hold(events, &tree_of(events)->leaves.items[events->leaf].summary))
            continue;
        query_decode(events->query, events->current.lane, events->leaf);
        if (events->direction == BACKWARD)
            events->next = SMALLER(events->next, events->current.batch->count - 1);
        if (events_find_in_batch(events))
            return &events->current;
    } while (go_to_next_leaf(events));
    return NULL;
}

const struct lane_event *events_next_in_merge(struct event_iterator *events) {
    if (events->has_begun && events->order.count > 0) {
        uint32_t top = merge_heap_top(&events->order);
        struct event_iterator *lane = &events->lanes.items[top];
        if (!advance(lane))
            merge_heap_drop_top(&events->order);
        else if (events->order.count == 1)
            return &lane->current;
        else
            merge_heap_replace_top(&events->order,
                                   merge_entry_of(lane->current.event->time, 0, top));
    }
    events->has_begun = true;
    return events->order.count > 0 ? &events->lanes.items[merge_heap_top(&events->order)].current
                                   : NULL;
}
