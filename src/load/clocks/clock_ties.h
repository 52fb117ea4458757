/* Estimates the offset between two clocks that evidence bounds from both sides: a tie. Ties are
 * then chained into groups of ranks. */
#ifndef TVIEW_LOAD_CLOCKS_CLOCK_TIES_H
#define TVIEW_LOAD_CLOCKS_CLOCK_TIES_H

#include "load/clocks/clock_evidence.h"

/* Fills zeroed `shifts`, and gives all ranks that are tied together the same rank in `groups`. Each
 * group's median shift is 0. Returns the largest uncertainty of an estimate from messages. */
tick_difference clocks_tie(const struct clock_evidence *evidence, tick_difference *shifts,
                           uint32_t *groups, const cancel_token *cancel);

/* How far apart the ends of a synchronising collective could truly be: the time from the last entry
 * to the last end. It is the median on the communicator where that is largest. */
tick_difference uncertainty_of_ends(const struct clock_evidence *evidence,
                                    const tick_difference *shifts);

/* Returns the median of at least one value, and sorts the values. */
tick_difference median_difference(tick_difference *values, size_t count);

#endif
