/* Goes through a leaf without storing it, at a third of the cost of a replay. It is for passes over
 * a whole trace. All is inline, so that with INLINE_CALLS decoder and handlers become one loop. */
#ifndef TVIEW_INDEX_QUERY_SKIM_H
#define TVIEW_INDEX_QUERY_SKIM_H

#include "index/query/query.h"
#include "otf2/events/plain.h"

/* The handlers must not use the query. */
struct skimmer {
    /* For each step that may change the stack, as in struct step. */
    void (*move)(void *context, ticks time, const struct path_slot *top, uint32_t kept,
                 uint32_t entered);
    /* For each other event; may be NULL. Its batch is that of the query's replay. */
    void (*record)(void *context, const struct event *event, const struct path_slot *top);
};

static inline bool skim_call(struct stack *stack, const struct walker *walker, bool enters,
                             uint32_t region, ticks time, struct skimmer skimmer, void *context) {
    if (!(enters ? stack_try_enter(stack, walker, region) : stack_try_leave(stack, region)))
        return false;
    skimmer.move(context, time, stack->top, stack->top->depth - enters, enters);
    return true;
}

/* Returns the record's size, or 0 if it is not plain. */
static inline size_t skim_record(struct query *query, struct stack *stack,
                                 const struct plain_run *run, struct skimmer skimmer,
                                 void *context) {
    unsigned head = plain_head(run);
    if (head == SHORT_ENTER)
        return skim_call(stack, &query->walker, true, plain_short_region(run), run->time, skimmer,
                         context)
                   ? SHORT_CALL_SIZE
                   : 0;
    if (LIKELY(head == SHORT_LEAVE))
        return skim_call(stack, &query->walker, false, plain_short_region(run), run->time, skimmer,
                         context)
                   ? SHORT_CALL_SIZE
                   : 0;
    uint8_t kind = layouts[*run->next].kind;
    if (!plain_may_move_stack(run)) {
        size_t size = plain_other(run);
        struct event event = {0};
        plain_fill_event(run, &query->replay.batch, kind, &event);
        if (size > 0 && skimmer.record)
            skimmer.record(context, &event, stack->top);
        return size;
    }
    struct plain_call call = plain_call(run);
    bool is_followed = call.size > 0 && skim_call(stack, &query->walker, call.enters, call.region,
                                                  run->time, skimmer, context);
    return is_followed ? call.size : 0;
}

/* `event` is NULL for a lane's last step. */
static inline void skim_step(const struct query *query, const struct event *event,
                             const struct step *step, struct skimmer skimmer, void *context) {
    const struct path_slot *top = walker_slot(&query->walker, step->path);
    if (!event || event_moves_stack(event->kind))
        skimmer.move(context, step->time, top, step->kept, step->entered);
    else if (skimmer.record)
        skimmer.record(context, event, top);
}

static inline void skim_replay(struct query *query, uint32_t lane, size_t leaf,
                               struct skimmer skimmer, void *context) {
    const struct replay *replay = query_replay(query, lane, leaf);
    for (size_t i = 0; i < replay->count; i++)
        skim_step(query, i < replay->batch.count ? &replay->batch.events[i] : NULL,
                  &replay->steps[i], skimmer, context);
}

static inline void skim_leaf(struct query *query, uint32_t lane, size_t leaf,
                             struct skimmer skimmer, void *context) {
    struct batch *batch = &query->replay.batch;
    struct stack stack = query_begin_skim(query, lane, leaf);
    if (!stack.top) {
        skim_replay(query, lane, leaf, skimmer, context);
        return;
    }
    do {
        const struct event *event = &batch->events[batch->count - 1];
        struct stack moved = stack; /* A copy, so that `stack` can stay in registers. */
        struct step step;
        if (walker_step(&query->walker, &moved, batch, event, &step, NULL) != STEP_DONE)
            break;
        stack = moved;
        skim_step(query, event, &step, skimmer, context);
        struct plain_run run = plain_begin(&query->cursor, batch);
        for (size_t size; run.events_left > 0 && plain_take_time(&run) &&
                          (size = skim_record(query, &stack, &run, skimmer, context)) > 0;)
            plain_pass(&run, size);
        plain_end(&query->cursor, batch, &run);
    } while (cursor_read_event(&query->cursor, batch));
    query_end_skim(query, leaf, stack.top->path);
}

#endif
