/* Turns a counter's sums into a value, a rate or a ratio, for the report and its plots. */
#ifndef TVIEW_ANALYSIS_COUNTERS_COUNTER_MEASURE_H
#define TVIEW_ANALYSIS_COUNTERS_COUNTER_MEASURE_H

#include "analysis/counters/counter_plot.h"
#include "index/metrics/counters.h"

bool counter_check_measure(const struct report_request *request, struct error *error);

/* Chooses between value and rate for a counter and its divisor, which may be NONE. The request must
 * have passed counter_check_measure. */
struct counter_choice counter_choice_of(const struct report_request *request, uint32_t counter,
                                        uint32_t divisor);

/* Returns the selected lanes that have samples of any counter, in order. The first call reads their
 * samples, in parallel. The caller frees the array. */
index_array counter_read_lanes(const struct report_request *request);

/* The mean value, the mean rate per second, or the ratio; NAN if there is none. */
double counter_mean(const struct definitions *definitions, const struct counter_choice *choice,
                    const struct counter_sums *sums, const struct counter_sums *divisor_sums);

#endif
