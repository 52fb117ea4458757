/* Goes through a lane's window as if the window were the whole trace: the stack starts empty, and
 * ends empty. The calls are those that a profile of the window counts, with its times. */
#ifndef TVIEW_EXPORT_LANE_WALK_H
#define TVIEW_EXPORT_LANE_WALK_H

#include "index/query/query.h"
#include "otf2/events/record.h"

enum change_cause {
    CHANGE_REOPENING, /* One call from before the window. The event is the one that began it. */
    CHANGE_STEP,
    CHANGE_CLOSING, /* One call at the window's end. There is no event. */
    /* Only from task_walk, and without an event: */
    CHANGE_SWAP,     /* The calls are suspended and resumed, which takes no record. */
    CHANGE_ADDITION, /* A record that the source does not have here. */
};

/* First `ended` calls leave the stack, from place `first_ended` on, where the outermost is 0. Only
 * on a GPU stream can others remain after them. Then `begun` calls are put on top. */
struct change {
    enum change_cause cause;
    ticks time;
    position position;
    const struct batch *batch;
    const struct event *event; /* NULL if there is none. */
    size_t first_ended;
    size_t ended;
    size_t begun;
    const uint32_t *regions; /* Of those begun, the outermost first. */
    const struct record *addition;
};

/* The change of one step, still without the calls that it ends and begins. */
static inline struct change change_of_step(const struct decoded_leaf *decoded, size_t step) {
    return (struct change){.cause = CHANGE_STEP,
                           .time = decoded->steps[step].time,
                           .position = position_of(decoded->leaf, step),
                           .batch = &decoded->batch,
                           .event =
                               step < decoded->batch.count ? &decoded->batch.events[step] : NULL};
}

/* Returns false to stop. It must not use the query. */
typedef bool change_handler(void *context, const struct change *change);

/* Hands over every event in the window, also those that change nothing. With `stays_open`, the
 * calls that are open after the last of those are not ended, and a lane that ends before the window
 * still begins its unfinished ones. */
void lane_walk(struct query *query, uint32_t lane, struct range window, bool stays_open,
               change_handler *handle, void *context);

#endif
