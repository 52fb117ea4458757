/* A seeded random trace, with a plain record of every call and stack in it for brute force to use.
 * The record is kept while the events are written, and owes nothing to the index. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_BRUTE_FORCE_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_BRUTE_FORCE_H

#include "index/query/calls.h"
#include "load/trace.h"
#include "tests/support/rng.h"

enum { BRUTE_FORCE_REGIONS = BUILT_IN_REGIONS + 150 };
enum brute_force_style {
    BRUTE_FORCE_FLAT,
    BRUTE_FORCE_DEEP,
    BRUTE_FORCE_SAMPLED,
    BRUTE_FORCE_GPU,
    BRUTE_FORCE_LANES
};

struct brute_force_call {
    uint32_t region;
    uint32_t frame; /* When it began. */
    struct range span;
    size_t enter; /* These two are steps. */
    size_t leave;
};

/* A stack: its innermost call, and the stack around that. Frame 0 is the empty stack. */
struct brute_force_frame {
    uint32_t call;
    uint32_t parent;
    uint32_t depth;
    uint32_t path;
};

/* One for each event, and a last one that ends the calls still open. */
struct brute_force_step {
    struct range stretch; /* Until the next step. */
    uint32_t frame;
    position position;
};

struct brute_force_lane {
    ARRAY(struct brute_force_call) calls; /* In the order in which they begin. */
    ARRAY(struct brute_force_frame) frames;
    ARRAY(struct brute_force_step) steps;
    uint64_t stray_leaves;
    uint64_t missing_leaves;
    uint64_t open_contexts; /* Entered, as opposed to sampled, and not left. */
};

struct brute_force {
    struct rng rng;
    struct trace *trace;
    struct query *query;
    struct brute_force_lane lanes[BRUTE_FORCE_LANES]; /* A lane's index is its style. */
    bool holds[BRUTE_FORCE_REGIONS];
};

/* Runs `test` on each of several traces, from a few events to three levels of nodes. */
void for_each_brute_force(void (*test)(struct brute_force *brute_force));
/* A cmocka teardown. */
int brute_forces_free(void **state);

/* Often the time of an event or a leaf, or a tick beside it; at times outside the lane. */
ticks brute_force_pick_time(struct brute_force *brute_force, uint32_t lane);
struct range brute_force_pick_window(struct brute_force *brute_force, uint32_t lane);
/* Valid until the next pick. */
struct region_set brute_force_pick_regions(struct brute_force *brute_force);

/* The call at `depth` of a stack, or its innermost. NULL if there is none. */
const struct brute_force_call *brute_force_call_in(const struct brute_force_lane *lane,
                                                   uint32_t frame, uint32_t depth);

static inline uint32_t brute_force_depth(const struct brute_force_lane *lane,
                                         const struct brute_force_call *call) {
    return lane->frames.items[call->frame].depth;
}

static inline bool brute_force_overlaps(const struct brute_force_call *call, struct range window) {
    return range_overlap(call->span, window) > 0 || range_holds(window, call->span.begin);
}

#endif
