/* An archive's calls and messages, worked out from libotf2 in the plainest way, by the rules that
 * the reports promise. It shares no code with our reader or index. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_H

#include "base/array.h"
#include "base/map.h"
#include "model/time.h"

struct ledger_location {
    uint64_t id;
    uint32_t process;
    uint32_t rank;
    bool is_gpu;
    bool is_metric;
    const char *node;
};

struct ledger_call {
    struct range span;
    uint32_t name;  /* NONE for a GPU copy. */
    uint32_t frame; /* The stack when it began, itself included. */
    uint64_t cause; /* Of an outermost call: see stack_by_cause. */
    uint32_t task;  /* Among its lane's. */
};

/* The ledger knows only tied tasks, as the real archives have. A lane's task 0 is its implicit one.
 */
struct ledger_task {
    uint64_t generation;
    uint32_t before; /* The task that it interrupted. */
    uint32_t frame;  /* While it is suspended. */
    ARRAY(struct range) fragments;
};

/* A stack: its innermost call, and the stack around that, which is an earlier frame. Frame 0 is the
 * empty stack. */
struct ledger_frame {
    uint32_t call;
    uint32_t outer;
    uint32_t depth;
};

/* For as long as the stack stays the same. */
struct ledger_stretch {
    struct range range;
    uint32_t frame;
};

struct ledger_collective {
    ticks time;
    ticks started; /* Of one that does not block. */
    uint32_t frame;
    bool blocks;
    uint8_t operation;
    const char *communicator; /* NULL if it is not defined. */
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

struct ledger_lane {
    struct ledger_location location;
    ARRAY(struct ledger_call) calls; /* In the order in which they begin. */
    ARRAY(struct ledger_frame) frames;
    ARRAY(struct ledger_stretch) stretches;
    ARRAY(struct ledger_collective) collectives;
    ARRAY(struct ledger_task) tasks;
    uint64_t task_creates;
    uint64_t events;
    uint64_t stray_leaves;
    uint64_t missing_leaves;
    uint64_t unfinished_calls;
    uint64_t flushes;
    uint64_t times_turned_off;
};

/* A send or a receive. */
struct ledger_end {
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

typedef ARRAY(struct ledger_end) ledger_ends;

struct ledger {
    ARRAY(char *) strings;
    ARRAY(char *) names; /* Of regions, each once. */
    ARRAY(struct ledger_lane) lanes;
    ledger_ends sends; /* By time, then by rank. */
    ledger_ends receives;
    struct map stack_by_cause; /* The lane and frame that a thread's stack continues, if any. */
    uint32_t ranks;
    uint64_t events;
    struct range range; /* To one tick past the last event. */
};

struct ledger ledger_read(const char *anchor);
void ledger_free(struct ledger *ledger);

/* The innermost call of a frame other than 0. */
static inline struct ledger_call *ledger_call_in(const struct ledger_lane *lane, uint32_t frame) {
    return &lane->calls.items[lane->frames.items[frame].call];
}

/* How long a call runs within a window. */
static inline ticks ledger_running_time(const struct ledger_lane *lane,
                                        const struct ledger_call *call, struct range window) {
    struct range clipped = {LARGER(call->span.begin, window.begin),
                            SMALLER(call->span.end, window.end)};
    ticks time = 0;
    array_each(fragment, &lane->tasks.items[call->task].fragments)
        time += range_overlap(*fragment, clipped);
    return time;
}

static inline bool ledger_has_tasks(const struct ledger *ledger) {
    array_each(lane, &ledger->lanes)
        if (lane->tasks.count > 1)
            return true;
    return false;
}

#endif
