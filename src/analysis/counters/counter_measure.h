/* What the counters' report and their plots share: from a choice and its sums to a figure. */
#ifndef TVIEW_ANALYSIS_COUNTERS_COUNTER_MEASURE_H
#define TVIEW_ANALYSIS_COUNTERS_COUNTER_MEASURE_H

#include "analysis/counters/counter_plot.h"
#include "index/metrics/counters.h"

bool counter_check_measure(const struct report_request *request, struct error *error);

/* `divisor` may be NONE. The request's measure must have passed the check. */
struct counter_choice counter_choice_of(const struct report_request *request, uint32_t counter,
                                        uint32_t divisor);

/* The selected lanes that have samples of any counter, in order. Reads them, on the trace's
 * threads, if that has not been done. The caller frees them. */
index_array counter_read_lanes(const struct report_request *request);

/* The mean value, the mean rate per second, or the ratio; NAN if there is none. */
double counter_mean(const struct definitions *definitions, const struct counter_choice *choice,
                    const struct counter_sums *sums, const struct counter_sums *divisor_sums);

#endif
