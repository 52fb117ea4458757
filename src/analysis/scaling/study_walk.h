/* The walk from a wait to its cause, in terms of a study's vertices. Private to the study. */
#ifndef TVIEW_ANALYSIS_SCALING_STUDY_WALK_H
#define TVIEW_ANALYSIS_SCALING_STUDY_WALK_H

#include "analysis/scaling/study_run.h"
#include "analysis/waits/sync_interval.h"

struct walk_end {
    uint32_t vertex; /* NONE if the waits lead to no code. */
    uint32_t rank;
};

/* Zero but for the first two. */
struct cause_walker {
    struct run_figures *figures;
    struct query *query;
    uint64_t steps; /* Taken so far. */
    struct map steps_by_wait;
};

/* Adds the waits that it passes, this one first, to the chain. */
struct walk_end walk_to_cause(struct cause_walker *walker, struct wait_ref wait,
                              chain_links *chain);

#endif
