/* The chain of work that decides how long the run takes. */
#ifndef TVIEW_ANALYSIS_WAITS_CRITICAL_PATH_H
#define TVIEW_ANALYSIS_WAITS_CRITICAL_PATH_H

#include "analysis/waits/diagnosis.h"

struct segment {
    struct range span;
    uint32_t lane;
};

struct lane_segments {
    ARRAY(struct range) spans;
    struct overlay overlay;
};

struct critical_path {
    ARRAY(struct segment) segments; /* Each begins as the one before ends, on another lane. */
    struct overlay overlay;
    size_t lane_count;
    struct lane_segments *lanes;
};

/* The path is found on first use, and lives as long as the unfiltered diagnosis. */
const struct critical_path *critical_path_of(struct diagnosis *diagnosis);
void critical_path_free(struct critical_path *path);

#endif
