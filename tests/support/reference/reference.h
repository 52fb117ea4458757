/* An archive's calls and messages, worked out from libotf2 in the plainest way, by the rules that
 * the reports promise. It shares no code with our reader or index. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_H

#include "base/array.h"
#include "base/map.h"
#include "model/time.h"

struct reference_location {
    uint64_t id;
    uint32_t process;
    uint32_t rank;
    bool is_gpu;
    bool is_metric;
    const char *node;
};

struct reference_call {
    struct range span;
    uint32_t name;  /* NONE for a GPU copy. */
    uint32_t frame; /* The stack when it began, itself included. */
    uint64_t cause; /* Of an outermost call: see stack_by_cause. */
    uint32_t task;  /* Among its lane's. */
};

/* The reference knows only tied tasks, as the real archives have. A lane's task 0 is its implicit
 * one.
 */
struct reference_task {
    uint64_t generation;
    uint32_t before; /* The task that it interrupted. */
    uint32_t frame;  /* While it is suspended. */
    ARRAY(struct range) fragments;
};

/* A stack: its innermost call, and the stack around that, which is an earlier frame. Frame 0 is the
 * empty stack. */
struct reference_frame {
    uint32_t call;
    uint32_t outer;
    uint32_t depth;
};

/* For as long as the stack stays the same. */
struct reference_stretch {
    struct range range;
    uint32_t frame;
};

struct reference_collective {
    ticks time;
    ticks started; /* Of one that does not block. */
    uint32_t frame;
    bool blocks;
    uint8_t operation;
    const char *communicator; /* NULL if it is not defined. */
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

struct reference_lane {
    struct reference_location location;
    ARRAY(struct reference_call) calls; /* In the order in which they begin. */
    ARRAY(struct reference_frame) frames;
    ARRAY(struct reference_stretch) stretches;
    ARRAY(struct reference_collective) collectives;
    ARRAY(struct reference_task) tasks;
    uint64_t task_creates;
    uint64_t events;
    uint64_t stray_leaves;
    uint64_t missing_leaves;
    uint64_t unfinished_calls;
    uint64_t flushes;
    uint64_t times_turned_off;
};

/* A send or a receive. */
struct reference_end {
    ticks posted;
    ticks time;
    size_t order; /* Decides between equal times. */
    uint32_t sender;
    uint32_t receiver;
    uint32_t communicator;
    uint32_t tag;
    uint64_t bytes;
    bool matched;
    ticks received; /* Of a matched send. */
};

typedef ARRAY(struct reference_end) reference_ends;

struct reference {
    ARRAY(char *) strings;
    ARRAY(char *) names; /* Of regions, each once. */
    ARRAY(struct reference_lane) lanes;
    reference_ends sends; /* By time, then by rank. */
    reference_ends receives;
    struct map stack_by_cause; /* The lane and frame that a thread's stack continues, if any. */
    uint32_t ranks;
    uint64_t events;
    struct range range; /* To one tick past the last event. */
};

struct reference reference_read(const char *anchor);
void reference_free(struct reference *reference);

/* The innermost call of a frame other than 0. */
static inline struct reference_call *reference_call_in(const struct reference_lane *lane,
                                                       uint32_t frame) {
    return &lane->calls.items[lane->frames.items[frame].call];
}

/* How long a call runs within a window. */
static inline ticks reference_running_time(const struct reference_lane *lane,
                                           const struct reference_call *call, struct range window) {
    struct range clipped = {LARGER(call->span.begin, window.begin),
                            SMALLER(call->span.end, window.end)};
    ticks time = 0;
    array_each(fragment, &lane->tasks.items[call->task].fragments)
        time += range_overlap(*fragment, clipped);
    return time;
}

static inline bool reference_has_tasks(const struct reference *reference) {
    array_each(lane, &reference->lanes)
        if (lane->tasks.count > 1)
            return true;
    return false;
}

#endif
