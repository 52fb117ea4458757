#include "index/query/events.h"

#include "base/merge_heap.h"
#include "index/query/records.h"

struct lane_reader {
    struct lane_event current;
    const struct tree *tree;
    size_t next_leaf;
    size_t next_event; /* In the batch, which holds the leaf before `next_leaf`. */
    struct cursor cursor;
    struct batch batch;
};

struct event_iterator {
    struct index *index;
    const cancel_token *cancel;
    kind_mask kinds;
    bool may_skip_leaves;
    bool has_begun;
    ARRAY(struct lane_reader *) readers; /* Of the lanes that have any such event. */
    merge_heap order;
};

/* A leaf's summary lists all kinds but these. */
static kind_mask unlisted_kinds(void) {
    kind_mask kinds = kind_bit(EVENT_ENTER) | kind_bit(EVENT_LEAVE);
    for (enum event_kind kind = 0; kind < EVENT_OTHER; kind++)
        kinds |= event_is_message(kind) ? kind_bit(kind) : 0;
    return kinds;
}

static bool read_next_leaf(const struct event_iterator *events, struct lane_reader *reader) {
    while (reader->next_leaf < tree_leaf_count(reader->tree) && !cancelled(events->cancel)) {
        const struct leaf *leaf = &reader->tree->leaves.items[reader->next_leaf++];
        if (events->may_skip_leaves && !(leaf->summary.kinds & events->kinds))
            continue;
        cursor_seek(&reader->cursor, leaf->offset, leaf->start);
        reader->batch.count = reader->next_event = 0;
        cursor_read(&reader->cursor, &reader->batch);
        if (reader->batch.count < leaf->events)
            atomic_store(&events->index->stale, true);
        reader->batch.count = SMALLER(reader->batch.count, leaf->events);
        return true;
    }
    return false;
}

/* Returns false at the lane's end. */
static inline bool advance(const struct event_iterator *events, struct lane_reader *reader) {
    do {
        for (size_t i = reader->next_event; i < reader->batch.count; i++) {
            if (!(kind_bit(reader->batch.events[i].kind) & events->kinds))
                continue;
            reader->current.event = &reader->batch.events[i];
            reader->current.step = position_of(reader->next_leaf - 1, i);
            reader->next_event = i + 1;
            return true;
        }
    } while (read_next_leaf(events, reader));
    return false;
}

static void close_reader(struct lane_reader *reader) {
    cursor_close(&reader->cursor);
    free(reader);
}

void events_add_lane(struct event_iterator *events, uint32_t lane) {
    const struct tree *tree = index_tree(events->index, lane);
    if (tree->events == 0 || (events->may_skip_leaves && !(tree_kinds(tree) & events->kinds)))
        return;
    struct lane_reader *reader = memory_new(1, sizeof *reader);
    reader->current = (struct lane_event){.lane = lane, .batch = &reader->batch};
    reader->tree = tree;
    if (cursor_open(&reader->cursor, events->index->archive, lane) != 0) {
        atomic_store(&events->index->stale, true);
        free(reader);
    } else if (advance(events, reader)) {
        merge_heap_add(&events->order, merge_entry_of(reader->current.event->time, 0,
                                                      (uint32_t)events->readers.count));
        array_push(&events->readers, reader);
    } else {
        close_reader(reader);
    }
}

struct event_iterator *events_of_lanes(struct index *index, uint32_t first_lane, uint32_t count,
                                       kind_mask kinds, const cancel_token *cancel) {
    struct event_iterator *events = memory_new(1, sizeof *events);
    *events = (struct event_iterator){.index = index,
                                      .cancel = cancel,
                                      .kinds = kinds,
                                      .may_skip_leaves = !(kinds & unlisted_kinds())};
    for (uint32_t lane = first_lane; lane < first_lane + count; lane++)
        events_add_lane(events, lane);
    return events;
}

struct event_iterator *events_of_rank(struct index *index, uint32_t rank, kind_mask kinds,
                                      const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    return events_of_lanes(index, process->first_lane, process->lane_count, kinds, cancel);
}

const struct lane_event *events_next(struct event_iterator *events) {
    if (events->has_begun && events->order.count > 0) {
        uint32_t top = merge_heap_top(&events->order);
        struct lane_reader *reader = events->readers.items[top];
        if (!advance(events, reader))
            merge_heap_drop_top(&events->order);
        else if (events->order.count > 1)
            merge_heap_replace_top(&events->order,
                                   merge_entry_of(reader->current.event->time, 0, top));
    }
    events->has_begun = true;
    return events->order.count > 0 ? &events->readers.items[merge_heap_top(&events->order)]->current
                                   : NULL;
}

void events_close(struct event_iterator *events) {
    array_each(reader, &events->readers)
        close_reader(*reader);
    array_free(&events->readers);
    array_free(&events->order);
    free(events);
}
