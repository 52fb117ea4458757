/* When whole devices run neither a kernel nor a copy. Both functions ignore the request's split. */
#ifndef TVIEW_ANALYSIS_GPU_GPU_IDLENESS_H
#define TVIEW_ANALYSIS_GPU_GPU_IDLENESS_H

#include "report/request.h"

struct gpu_idleness {
    uint32_t devices; /* The selected ones that have lost no events. */
    uint128 time;     /* Summed over those. */
};

struct gpu_idleness gpu_idleness_of(const struct report_request *request);

/* The longest idle span, with its device's lanes. The kind is TARGET_NONE if there is none. */
struct target gpu_longest_gap(const struct report_request *request);

#endif
