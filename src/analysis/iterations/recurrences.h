/* When the calls of a few call paths begin, from one pass over a lane. */
#ifndef TVIEW_ANALYSIS_ITERATIONS_RECURRENCES_H
#define TVIEW_ANALYSIS_ITERATIONS_RECURRENCES_H

#include "analysis/iterations/main_loop.h"

struct recurrence {
    ticks_array starts;
    ticks_array pauses; /* For each start, the time since the last event that is no sample. */
    /* In a sampled lane, the starts before which another function has made a recorded call. */
    ticks_array returns;
    uint64_t last_turn;
    ticks last_end;
    uint32_t first_path;
};

/* `by_path` gives a path's place in `recurrences`, which start zeroed. Several paths may share one.
 */
void recurrences_scan(struct query *query, uint32_t lane, const index_array *paths,
                      const struct map *by_path, struct recurrence *recurrences);
void recurrence_free(struct recurrence *recurrence);

#endif
