/* Measures the bytes that a selection's events take in the event files, by decoding them. */
#ifndef TVIEW_ANALYSIS_PROFILE_EVENT_BYTES_H
#define TVIEW_ANALYSIS_PROFILE_EVENT_BYTES_H

#include "analysis/report.h"

struct event_bytes {
    uint64_t total;
    /* The bytes of each region's enters and leaves, with their attributes and the counter records
     * just before them at the same time. A timestamp counts for the first event that has it. */
    uint64_t *by_region;
};

/* The request's trace must not be filtered. The caller frees `by_region`. */
struct event_bytes event_bytes_measure(const struct report_request *request);

#endif
