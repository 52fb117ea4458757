/* The figures behind the reports on waits, which findings are drawn from too. Each gives rows by
 * lane, for path_rows_sum, and none if it is cancelled. The caller frees them. */
#ifndef TVIEW_ANALYSIS_WAITS_REPORTS_WAIT_ROWS_H
#define TVIEW_ANALYSIS_WAITS_REPORTS_WAIT_ROWS_H

#include "analysis/waits/reports/path_rows.h"

/* A row's `part_of_time` is its waiting in wrong order, and its target is its longest wait. */
path_rows rows_of_waits(const struct report_request *request);

/* A row's figures[IMBALANCE] is its part of its call path's imbalance, in ticks. */
enum { IMBALANCE };
path_rows rows_of_critical_path(const struct report_request *request);

/* Appends a line for each kind of operation whose waits the trace does not show. */
void note_wait_gaps(const struct report_request *request, buffer *text);

#endif
