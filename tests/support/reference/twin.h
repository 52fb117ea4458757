/* A seeded random trace, with a plain record of every call and stack in it for brute force to use.
 * The record is kept while the events are written, and owes nothing to the index. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_TWIN_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_TWIN_H

#include "index/query/calls.h"
#include "load/trace.h"
#include "tests/support/dice.h"

enum { TWIN_REGIONS = BUILT_IN_REGIONS + 150 };
enum twin_style { TWIN_FLAT, TWIN_DEEP, TWIN_SAMPLED, TWIN_GPU, TWIN_LANES };

struct twin_call {
    uint32_t region;
    uint32_t frame; /* When it began. */
    struct range span;
    size_t enter; /* These two are steps. */
    size_t leave;
};

/* A stack: its innermost call, and the stack around that. Frame 0 is the empty stack. */
struct twin_frame {
    uint32_t call;
    uint32_t parent;
    uint32_t depth;
    uint32_t path;
};

/* One for each event, and a last one that ends the calls still open. */
struct twin_step {
    struct range stretch; /* Until the next step. */
    uint32_t frame;
    position position;
};

struct twin_lane {
    ARRAY(struct twin_call) calls; /* In the order in which they begin. */
    ARRAY(struct twin_frame) frames;
    ARRAY(struct twin_step) steps;
    uint64_t stray_leaves;
    uint64_t missing_leaves;
    uint64_t open_contexts; /* Entered, as opposed to sampled, and not left. */
};

struct twin {
    struct dice dice;
    struct trace *trace;
    struct query *query;
    struct twin_lane lanes[TWIN_LANES]; /* A lane's index is its style. */
    bool holds[TWIN_REGIONS];
};

/* Runs `test` on each of several traces, from a few events to three levels of nodes. */
void for_each_twin(void (*test)(struct twin *twin));
/* A cmocka teardown. */
int twins_free(void **state);

/* Often the time of an event or a leaf, or a tick beside it; at times outside the lane. */
ticks twin_pick_time(struct twin *twin, uint32_t lane);
struct range twin_pick_window(struct twin *twin, uint32_t lane);
/* Valid until the next pick. */
struct region_set twin_pick_regions(struct twin *twin);

/* The call at `depth` of a stack, or its innermost. NULL if there is none. */
const struct twin_call *twin_call_in(const struct twin_lane *lane, uint32_t frame, uint32_t depth);

static inline uint32_t twin_depth(const struct twin_lane *lane, const struct twin_call *call) {
    return lane->frames.items[call->frame].depth;
}

static inline bool twin_overlaps(const struct twin_call *call, struct range window) {
    return range_overlap(call->span, window) > 0 || range_holds(window, call->span.begin);
}

#endif
