/* Decides whose time lies between the records of a sampled lane.
 *
 * Holding each stack until the next record would give the time after a recorded call to that call's
 * caller. So the time between two recorded calls, a gap, goes to the stacks that were sampled in
 * gaps between the same two call sites, by their counts nearby. The result names the stack that
 * holds after a record, where that is not the record's own. The stack tracker applies it, so no
 * query knows of it. */
#ifndef TVIEW_INDEX_TREE_SAMPLED_TIME_H
#define TVIEW_INDEX_TREE_SAMPLED_TIME_H

#include "base/workers.h"
#include "otf2/events/cursor.h"

/* It has no padding, for the index file. */
struct held_stack {
    uint64_t offset; /* Of the record in the lane's file. */
    uint32_t context;
    uint32_t is_sample; /* Else it is only what the calls before and after have in common. */
};

/* In the order of their offsets. */
typedef ARRAY(struct held_stack) held_stacks;

struct index;

/* Reads the whole lane, if the trace is sampled. It also notes much time in unknown code. */
held_stacks share_sampled_time(const struct index *index, uint32_t lane, anomaly_list *anomalies,
                               const cancel_token *cancel);

/* NULL if the record's own stack holds. */
const struct held_stack *stack_held_after(const held_stacks *held, const struct batch *batch,
                                          const struct event *event);

#endif
