/* Scans a leaf without storing it, at a third of the cost of query_decode, for passes over a whole
 * trace. It is all inline, so that INLINE_CALLS makes decoder and handlers one loop. */
#ifndef TVIEW_INDEX_QUERY_LEAF_SCAN_H
#define TVIEW_INDEX_QUERY_LEAF_SCAN_H

#include "index/query/query.h"
#include "otf2/events/plain.h"

/* The handlers must not use the query. */
struct scan_handlers {
    /* Called for each step that may change the stack. The arguments are as in struct step. */
    void (*move)(void *context, ticks time, const struct path_slot *top, uint32_t kept,
                 uint32_t entered);
    /* Called for each other event; may be NULL. The event's batch is query->decoded.batch. */
    void (*record)(void *context, const struct event *event, const struct path_slot *top);
};

static inline bool leaf_scan_call(struct stack *stack, const struct stack_tracker *tracker,
                                  bool enters, uint32_t region, ticks time,
                                  struct scan_handlers handlers, void *context) {
    if (!(enters ? stack_try_enter(stack, tracker, region) : stack_try_leave(stack, region)))
        return false;
    handlers.move(context, time, stack->top, stack->top->depth - enters, enters);
    return true;
}

/* Returns the record's size, or 0 if it is not plain. */
static inline size_t leaf_scan_record(struct query *query, struct stack *stack,
                                      const struct plain_run *run, struct scan_handlers handlers,
                                      void *context) {
    unsigned head = plain_head(run);
    if (head == SHORT_ENTER)
        return leaf_scan_call(stack, &query->tracker, true, plain_short_region(run), run->time,
                              handlers, context)
                   ? SHORT_CALL_SIZE
                   : 0;
    if (LIKELY(head == SHORT_LEAVE))
        return leaf_scan_call(stack, &query->tracker, false, plain_short_region(run), run->time,
                              handlers, context)
                   ? SHORT_CALL_SIZE
                   : 0;
    uint8_t kind = layouts[*run->next].kind;
    if (!plain_may_move_stack(run)) {
        size_t size = plain_other(run);
        struct event event = {0};
        plain_fill_event(run, &query->decoded.batch, kind, &event);
        if (size > 0 && handlers.record)
            handlers.record(context, &event, stack->top);
        return size;
    }
    struct plain_call call = plain_call(run);
    bool is_followed = call.size > 0 && leaf_scan_call(stack, &query->tracker, call.enters,
                                                       call.region, run->time, handlers, context);
    return is_followed ? call.size : 0;
}

/* `event` is NULL for a lane's last step. */
static inline void leaf_scan_step(const struct query *query, const struct event *event,
                                  const struct step *step, struct scan_handlers handlers,
                                  void *context) {
    const struct path_slot *top = stack_tracker_slot(&query->tracker, step->path);
    if (!event || event_moves_stack(event->kind))
        handlers.move(context, step->time, top, step->kept, step->entered);
    else if (handlers.record)
        handlers.record(context, event, top);
}

static inline void leaf_scan_decoded(struct query *query, uint32_t lane, size_t leaf,
                                     struct scan_handlers handlers, void *context) {
    const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
    for (size_t i = 0; i < decoded->count; i++)
        leaf_scan_step(query, i < decoded->batch.count ? &decoded->batch.events[i] : NULL,
                       &decoded->steps[i], handlers, context);
}

static inline void scan_leaf_events(struct query *query, uint32_t lane, size_t leaf,
                                    struct scan_handlers handlers, void *context) {
    struct batch *batch = &query->decoded.batch;
    struct stack stack = query_begin_leaf_scan(query, lane, leaf);
    if (!stack.top) {
        leaf_scan_decoded(query, lane, leaf, handlers, context);
        return;
    }
    do {
        const struct event *event = &batch->events[batch->count - 1];
        struct stack moved = stack; /* A copy, so that `stack` can stay in registers. */
        struct step step;
        if (stack_tracker_step(&query->tracker, &moved, batch, event, &step, NULL) != STEP_DONE)
            break;
        stack = moved;
        leaf_scan_step(query, event, &step, handlers, context);
        struct plain_run run = plain_begin(&query->cursor, batch);
        for (size_t size; run.events_left > 0 && plain_take_time(&run) &&
                          (size = leaf_scan_record(query, &stack, &run, handlers, context)) > 0;)
            plain_pass(&run, size);
        plain_end(&query->cursor, batch, &run);
    } while (cursor_read_event(&query->cursor, batch));
    query_end_leaf_scan(query, leaf, stack.top->path);
}

#endif
