/* The questions that charts and reports answer. Each row of chart_types names its topic, and that
 * arranges the menu, the pane's tabs and --help. */
#ifndef TVIEW_RENDER_CHARTS_TOPICS_H
#define TVIEW_RENDER_CHARTS_TOPICS_H

#include "analysis/report.h"

struct chart_type;

enum topic {
    TOPIC_WHY,
    TOPIC_TIME,
    TOPIC_BALANCE,
    TOPIC_MESSAGES,
    TOPIC_THREADS,
    TOPIC_GPU,
    TOPIC_MEASUREMENTS,
    TOPIC_DATAFLOW,
    TOPIC_RUNS,
    TOPIC_TRACE,
    TOPICS
};

extern const char *const topic_questions[TOPICS];

enum { MOST_TABS = 8 };

struct tabs {
    const struct chart_type *types[MOST_TABS];
    size_t count;
};

/* Lists the topic's charts that `contents` (bits of enum content) has data for. The open chart,
 * which may be NULL, is always included if it belongs to the topic. */
struct tabs topic_tabs(enum topic topic, unsigned contents, const struct chart_type *open);

/* The chart's place among the tabs, or their count. */
size_t tabs_find(const struct tabs *tabs, const struct chart_type *type);

enum topic topic_of_report(const struct report *report);

#endif
