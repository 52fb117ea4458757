/* Fits a line to each node's clock, so that it meets the bounds that the messages set. */
#ifndef TVIEW_CONVERT_CORE_CLOCK_FIT_H
#define TVIEW_CONVERT_CORE_CLOCK_FIT_H

#include "convert/core/clock_samples.h"

/* A clock is `lead + drift * (time - origin)` ns ahead. */
struct clock_line {
    double lead;
    double drift;
    bool is_bounded; /* By any message. */
};

/* Returns the lines of so many clocks, each against the first that messages tie it to. The caller
 * frees them. */
struct clock_line *fit_clocks(const clock_bound_list *bounds, size_t count, uint64_t origin);

#endif
