/* Calls and time per call path, which the profile and the call tree are made from. */
#ifndef TVIEW_ANALYSIS_PROFILE_PATH_FIGURES_H
#define TVIEW_ANALYSIS_PROFILE_PATH_FIGURES_H

#include "analysis/report.h"
#include "base/buffer.h"

struct path_figures {
    uint32_t path;
    uint64_t calls;
    ticks inclusive;
    ticks exclusive;
};

typedef void lane_figures_handler(void *context, uint32_t lane, const struct path_figures *figures,
                                  size_t count);

/* Hands over each selected lane's figures for the window, one lane at a time but in any order. They
 * include every caller of a path. A GPU copy is no call: its time stays with the call around it. */
void for_each_lane_figures(const struct report_request *request, lane_figures_handler *handle,
                           void *context);
/* Like for_each_lane_figures, but a thread's paths continue from the path that forked or created
 * it. The frames of that prefix have no calls and no exclusive time. */
void for_each_lane_continued(const struct report_request *request, lane_figures_handler *handle,
                             void *context);

/* Replaces the text with the path's names, joined by " > ". */
void path_text(const struct trace *trace, uint32_t path, buffer *text);

static inline const struct region *region_of_path(const struct trace *trace, uint32_t path) {
    return &trace->definitions->regions.items[paths_get(trace->index->paths, path)->region];
}

#endif
