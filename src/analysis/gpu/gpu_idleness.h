/* Finds when whole devices run neither a kernel nor a copy, whatever the request's grouping. */
#ifndef TVIEW_ANALYSIS_GPU_GPU_IDLENESS_H
#define TVIEW_ANALYSIS_GPU_GPU_IDLENESS_H

#include "report/request.h"

struct gpu_idleness {
    uint32_t devices; /* Selected devices that have lost no events. */
    uint128 time;     /* Idle time, summed over those devices. */
};

struct gpu_idleness gpu_idleness_of(const struct report_request *request);

/* The longest idle span, with its device's lanes. The kind is TARGET_NONE if there is none. */
struct target gpu_longest_gap(const struct report_request *request);

#endif
