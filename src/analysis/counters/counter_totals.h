/* Exact sums of the requested counters, for each owner. They do not depend on the number of
 * threads, to the last bit. */
#ifndef TVIEW_ANALYSIS_COUNTERS_COUNTER_TOTALS_H
#define TVIEW_ANALYSIS_COUNTERS_COUNTER_TOTALS_H

#include "analysis/counters/counter_measure.h"

struct counter_totals {
    uint32_t owner;
    struct counter_choice choice;
    uint32_t lanes;     /* That have a sample or a value in the window. */
    uint32_t peak_lane; /* Of the chosen measure; NONE if there is no peak. */
    struct counter_bins counter;
    struct counter_bins divisor; /* Zeroed unless it is a ratio. */
};

static inline const struct extremes *counter_totals_extremes(const struct counter_totals *totals) {
    return totals->choice.as_rate ? &totals->counter.rate : &totals->counter.value;
}

typedef void counter_totals_handler(void *context, const struct counter_totals *totals);

/* Hands over the totals that have anything in the bins' window, by owner and then by counter. A
 * NULL `choice` means every counter but those of usage. */
void for_each_counter_totals(const struct report_request *request,
                             const struct counter_choice *choice, struct bins bins,
                             counter_totals_handler *handle, void *context);

#endif
