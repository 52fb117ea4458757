/* Moves clocks later, each as little as it takes for no effect to precede its cause. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCK_BOUNDS_H
#define TVIEW_LOAD_CLOCKS_CLOCK_BOUNDS_H

#include "load/clocks/clock_evidence.h"

/* Ranks with the same entry in `groups` move together, whatever contradictions lie among them; with
 * NULL, each moves alone. Returns false if no shifts can do, and leaves them as far as they got. */
bool clocks_meet_bounds(const struct clock_evidence *evidence, const uint32_t *groups,
                        tick_difference *shifts, const cancel_token *cancel);

/* For shifts that meet all bounds: the farthest that any of the `placed` ranks could be moved
 * against the first of them, and still meet them. NO_TIME if there is no limit. The evidence is
 * changed meanwhile. */
ticks clocks_leeway(struct clock_evidence *evidence, const tick_difference *shifts,
                    const bool *placed, const cancel_token *cancel);

#endif
