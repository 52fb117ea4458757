/* A counter, or a ratio of two, over time. */
#ifndef TVIEW_ANALYSIS_COUNTERS_COUNTER_PLOT_H
#define TVIEW_ANALYSIS_COUNTERS_COUNTER_PLOT_H

#include "analysis/report.h"
#include "base/buffer.h"
#include "index/query/bins.h"

struct counter_choice {
    uint32_t counter;
    uint32_t divisor; /* NONE unless it is a ratio. */
    bool as_rate;     /* Show `counter` as a rate. */
    bool divisor_as_rate;
};

/* Parses NAME or NAME/NAME; an empty text means the first counter with samples in the selection.
 * The request's `measure` overrides what the counter's mode suggests. */
bool counter_choose(const struct report_request *request, const char *text,
                    struct counter_choice *choice, struct error *error);

/* Appends a caption, such as "instructions per second", "power in W" or "instructions / cycles". */
void counter_caption(const struct definitions *definitions, const struct counter_choice *choice,
                     buffer *text);

/* The selected lanes that record the choice, in order. The caller frees them. */
index_array counter_lanes(const struct report_request *request,
                          const struct counter_choice *choice);

/* Sets each bin to the mean over it and over these lanes; to NAN where no lane has a value. Any
 * number of threads may call it at once, after counter_lanes. */
void counter_over_bins(const struct report_request *request, const struct counter_choice *choice,
                       const uint32_t *lanes, size_t lane_count, const struct bins *bins,
                       double *values);

#endif
