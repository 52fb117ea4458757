/* Exact time and calls per call path, for any window of a lane. */
#ifndef TVIEW_INDEX_QUERY_TOTALS_H
#define TVIEW_INDEX_QUERY_TOTALS_H

#include "index/query/query.h"

/* Adds the exclusive time within the window, and the calls that overlap it. A call of no length
 * overlaps a window that holds its instant. The totals' `longest` means nothing afterwards. */
void totals_in_window(struct query *query, uint32_t lane, struct range window,
                      struct path_totals *totals);

/* Like totals_in_window, but the counts of calls mean nothing. That spares the slow search for
 * suspended calls. */
void times_in_window(struct query *query, uint32_t lane, struct range window,
                     struct path_totals *totals);

uint64_t events_in_window(struct query *query, uint32_t lane, struct range window);

#endif
