/* The figures behind the reports on waits, which findings are drawn from too. Each gives rows by
 * lane, for path_rows_sum, and none if it is cancelled. The caller frees them. */
#ifndef TVIEW_ANALYSIS_WAITS_REPORTS_WAIT_ROWS_H
#define TVIEW_ANALYSIS_WAITS_REPORTS_WAIT_ROWS_H

#include "analysis/waits/reports/path_rows.h"

/* A row's `part_of_time` is its waiting in wrong order, and its target is its longest wait. */
path_rows rows_of_waits(const struct report_request *request);

/* In ticks: the row's part of its path's imbalance. */
enum { IMBALANCE };
path_rows rows_of_critical_path(const struct report_request *request);

/* Sentences on what the trace cannot tell, a line each. */
void note_wait_gaps(const struct report_request *request, buffer *text);

#endif
