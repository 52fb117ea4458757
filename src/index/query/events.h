/* The one iterator over events: those of some kinds, on one lane or on several merged by time.
 * It decodes only the leaves that have any. The tree does not list enters, leaves and messages, so
 * asking for those decodes every leaf. */
#ifndef TVIEW_INDEX_QUERY_EVENTS_H
#define TVIEW_INDEX_QUERY_EVENTS_H

#include "base/merge_heap.h"
#include "index/query/query.h"

/* An event, and where it stands. */
struct lane_event {
    uint32_t lane;
    position step;
    const struct batch *batch;
    const struct event *event;
};

struct event_iterator {
    /* How many more leaves it may read. At 0 it pauses, until the caller allows more. */
    size_t leaves_left;
    bool with_outermost_calls; /* Also gives the events that begin a stack, whatever their kind. */

    /* The rest is private. */
    struct index *index;
    const cancel_token *cancel;
    kind_mask kinds;
    struct range window;
    enum direction direction;
    struct query *query;        /* Decodes a single lane, with its call stacks. */
    struct lane_reader *reader; /* Decodes one of several lanes, without them. */
    size_t first_leaf;
    size_t end_leaf;
    size_t leaf;
    size_t next; /* The event to look at next in that leaf; SIZE_MAX if none is left. */
    struct lane_event current;
    ARRAY(struct event_iterator) lanes; /* The iterators being merged. */
    merge_heap order;
    bool has_begun;
};

/* These two read one lane through a query, which the caller may use between two events. They need
 * no events_close. The second starts at `step`, that one included. */
struct event_iterator events_of_lane(struct query *query, uint32_t lane, kind_mask kinds,
                                     struct range window, enum direction direction);
struct event_iterator events_from_step(struct query *query, uint32_t lane, kind_mask kinds,
                                       position step, enum direction direction);

/* These two merge whole lanes, which must be loaded. At equal times the lower lane comes first. */
struct event_iterator events_of_lanes(struct index *index, uint32_t first_lane, uint32_t count,
                                      kind_mask kinds, const cancel_token *cancel);
struct event_iterator events_of_rank(struct index *index, uint32_t rank, kind_mask kinds,
                                     const cancel_token *cancel);
/* Adds a higher lane to a merge, before the first events_next. */
void events_add_lane(struct event_iterator *events, uint32_t lane);
void events_close(struct event_iterator *events);

static inline bool step_begins_stack(const struct step *step) {
    return step->kept == 0 && step->path != PATH_ROOT;
}

/* These three are the parts of events_next. The first is inline, since most events are found in
 * the leaf of the one before. */
__attribute__((always_inline)) static inline bool
events_find_in_batch(struct event_iterator *events) {
    const struct event *all = events->current.batch->events;
    size_t count = events->current.batch->count;
    size_t stride = events->direction == FORWARD ? 1 : SIZE_MAX;
    kind_mask kinds = events->kinds;
    for (size_t i = events->next;; i += stride) {
        if (events->with_outermost_calls) {
            const struct step *steps = events->query->decoded.steps;
            while (i < count && !(kinds >> all[i].kind & 1) && !step_begins_stack(&steps[i]))
                i += stride;
        } else {
            while (i < count && !(kinds >> all[i].kind & 1))
                i += stride;
        }
        if (i >= count) {
            events->next = SIZE_MAX;
            return false;
        }
        if (range_holds(events->window, all[i].time)) {
            events->current.event = &all[i];
            events->current.step = position_of(events->leaf, i);
            events->next = i + stride;
            return true;
        }
    }
}

const struct lane_event *events_next_in_lane(struct event_iterator *events);
const struct lane_event *events_next_in_merge(struct event_iterator *events);

/* NULL at the end. The event is valid until the iterator or its query is used again. */
__attribute__((always_inline)) static inline const struct lane_event *
events_next(struct event_iterator *events) {
    const struct query *query = events->query;
    if (!query)
        return events_next_in_merge(events);
    bool holds_leaf =
        query->decoded.lane == events->current.lane && query->decoded.leaf == events->leaf;
    return holds_leaf && events->direction == FORWARD && events_find_in_batch(events)
               ? &events->current
               : events_next_in_lane(events);
}

/* What the latest event of a single lane did to the call stack. */
static inline const struct step *events_step(const struct event_iterator *events) {
    return &events->query->decoded.steps[events->current.step % POSITIONS_PER_LEAF];
}

/* Runs the statement that follows with `found` pointing at each event in turn. */
#define events_each(found, events)                                                                 \
    for (const struct lane_event *found; (found = events_next(events));)

#endif
