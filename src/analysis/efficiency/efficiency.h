/* What the efficiency report's charts and `compare` need to know of its table. */
#ifndef TVIEW_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#define TVIEW_ANALYSIS_EFFICIENCY_EFFICIENCY_H

#include "analysis/efficiency/pop_metrics.h"
#include "base/buffer.h"

/* The first columns of its rows for a window. */
enum { EFFICIENCY_METRIC, EFFICIENCY_VALUE };

/* In rows over time, a metric's column is this plus its number. */
enum { FIRST_METRIC_COLUMN = 2 };

/* Says which window and members the rows are about. The table must have rows, not over time. */
void efficiency_caption(const struct table *table, buffer *text);

#endif
