/* The efficiency report: its figures for a window, and the layout of its table for the charts. */
#ifndef TVIEW_ANALYSIS_EFFICIENCY_EFFICIENCY_H
#define TVIEW_ANALYSIS_EFFICIENCY_EFFICIENCY_H

#include "analysis/efficiency/pop_metrics.h"
#include "base/buffer.h"

enum { OVERLAP_METRIC = POP_METRICS, WINDOW_METRICS };

struct window_metrics {
    struct efficiency pop;
    const char *origin;            /* See efficiency_window. */
    bool applies[WINDOW_METRICS];  /* The selection has the ranks, threads or GPUs for it. */
    double values[WINDOW_METRICS]; /* NAN where it is unknown or does not apply. */
};

/* The POP metrics and the overlap, exact also in a picture. */
struct window_metrics window_metrics_of(const struct report_request *request);
const char *window_metric_name(size_t metric);

/* The first columns of the table for a window. */
enum { EFFICIENCY_METRIC, EFFICIENCY_VALUE };

/* In rows over time, a metric's column is this plus its number. */
enum { FIRST_METRIC_COLUMN = 2 };

/* Says which window and members the rows are about. The table must have rows, not over time. */
void efficiency_caption(const struct table *table, buffer *text);

#endif
