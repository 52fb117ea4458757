/* The time in which a thread does the program's own work, bin by bin. */
#ifndef TVIEW_ANALYSIS_EFFICIENCY_USEFUL_TIME_H
#define TVIEW_ANALYSIS_EFFICIENCY_USEFUL_TIME_H

#include "index/query/bins.h"
#include "index/query/calls.h"

/* Classifies each region's time as useful or lost. */
struct region_uses {
    uint8_t *by_region;
    bool *is_openmp;
    struct region_set openmp;
    bool has_mpi;
};

struct region_uses region_uses_new(const struct definitions *definitions);
void region_uses_free(struct region_uses *uses);

/* The time that a thread loses in a bin. The rest is useful. */
struct lost_time {
    ticks in_mpi;
    ticks in_openmp; /* Waiting, or managing tasks. */
    ticks in_no_call;
};

/* Adds to `times`, which has one for each bin. Only the time between the lane's first and last
 * event counts. A part of the tree that is no longer than `blur` is spread evenly over its bins. */
void thread_lost_time(struct query *query, const struct region_uses *uses, uint32_t lane,
                      const struct bins *bins, ticks blur, struct lost_time *times);

#endif
