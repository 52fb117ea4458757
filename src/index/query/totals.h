/* Exact time and calls per call path, for any window of a lane. */
#ifndef TVIEW_INDEX_QUERY_TOTALS_H
#define TVIEW_INDEX_QUERY_TOTALS_H

#include "index/query/query.h"

/* Adds the exclusive time within the window, and the calls that overlap it. A call of no length
 * overlaps a window that holds its instant. The totals' `longest` means nothing afterwards. */
void totals_in_window(struct query *query, uint32_t lane, struct range window,
                      struct path_totals *totals);

/* Only the times are right. It need not look for calls that are suspended, which is slow. */
void times_in_window(struct query *query, uint32_t lane, struct range window,
                     struct path_totals *totals);

uint64_t events_in_window(struct query *query, uint32_t lane, struct range window);

#endif
