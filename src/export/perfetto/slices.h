/* The slices of one lane in Trace Event JSON, on as many threads as it takes, and the messages that
 * they hold. */
#ifndef TVIEW_EXPORT_PERFETTO_SLICES_H
#define TVIEW_EXPORT_PERFETTO_SLICES_H

#include "export/lane_walk.h"
#include "export/perfetto/trace_events.h"

struct slice_message {
    bool is_sent;
    uint32_t peer; /* A rank. */
    uint32_t communicator;
    uint32_t tag;
    uint64_t bytes;
};

struct slices {
    const struct definitions *definitions;
    struct trace_events *events;
    char **region_members; /* These two hold JSON, made when it is first needed. */
    char **communicator_names;
    uint64_t spare_thread;

    uint32_t lane;
    ARRAY(struct row) rows;
    ARRAY(struct slice) open; /* In the order of the lane's stack. */
};

struct slices slices_new(const struct definitions *definitions, struct trace_events *events);
void slices_free(struct slices *slices);

void slices_start_lane(struct slices *slices, uint32_t lane);
/* Ends and begins slices, as a change does calls. */
void slices_follow(struct slices *slices, const struct change *change);

/* Puts a message among the arguments of the innermost slice, and returns that slice's thread.
 * Returns NULL if there is no such slice, or it is full. */
const track *slices_hold_message(struct slices *slices, const struct slice_message *message);
/* The thread of the innermost slice, or else the lane's own. */
const track *slices_track(const struct slices *slices);

/* Adds the member "args" to an event. */
void slices_describe(struct slices *slices, const struct slice_message *messages, size_t count);

#endif
