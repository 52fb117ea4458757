/* Reads the events of several lanes in the order of time, without following their calls. */
#ifndef TVIEW_INDEX_QUERY_EVENTS_H
#define TVIEW_INDEX_QUERY_EVENTS_H

#include "index/query/query.h"

/* An event, and where it stands. */
struct lane_event {
    uint32_t lane;
    position step;
    const struct batch *batch;
    const struct event *event;
};

/* The lanes must be loaded. Leaves that are known to lack these kinds are not decoded. */
struct event_iterator *events_of_lanes(struct index *index, uint32_t first_lane, uint32_t count,
                                       kind_mask kinds, const cancel_token *cancel);
struct event_iterator *events_of_rank(struct index *index, uint32_t rank, kind_mask kinds,
                                      const cancel_token *cancel);
/* Adds a higher lane, before the first events_next. */
void events_add_lane(struct event_iterator *events, uint32_t lane);
/* Of events at one time, the lower lane's come first. The result is valid until the next call, and
 * NULL at the end. */
const struct lane_event *events_next(struct event_iterator *events);
void events_close(struct event_iterator *events);

#endif
