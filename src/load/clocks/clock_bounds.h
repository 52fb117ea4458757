/* Moves clocks later, each as little as it takes for no effect to precede its cause. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCK_BOUNDS_H
#define TVIEW_LOAD_CLOCKS_CLOCK_BOUNDS_H

#include "load/clocks/clock_evidence.h"

/* Adjusts `shifts`. Ranks with the same entry in `groups` move together; with NULL, each moves
 * alone. Returns false, with the shifts as far as they got, if none can meet all bounds. */
bool clocks_meet_bounds(const struct clock_evidence *evidence, const uint32_t *groups,
                        tick_difference *shifts, const cancel_token *cancel);

/* Returns how far any `placed` rank could move against the first of them, with all bounds still
 * met; NO_TIME if there is no limit. The shifts must meet the bounds. It changes the evidence while
 * it runs. */
ticks clocks_leeway(struct clock_evidence *evidence, const tick_difference *shifts,
                    const bool *placed, const cancel_token *cancel);

#endif
