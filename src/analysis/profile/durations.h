/* The profile by duration: how the lengths of each region's calls are distributed. */
#ifndef TVIEW_ANALYSIS_PROFILE_DURATIONS_H
#define TVIEW_ANALYSIS_PROFILE_DURATIONS_H

#include "analysis/report.h"

/* Class 0 is below 1 ns. Then come 1, 2, 5, 10, 20 ns and so on; the last class has no end. */
enum { DURATION_CLASSES = 50 };

/* The lower bound of a class, in seconds. */
double duration_class_seconds(unsigned bucket);

enum {
    DURATIONS_REGION,
    DURATIONS_GROUP,
    DURATIONS_FROM,
    DURATIONS_TO,
    DURATIONS_CALLS,
    DURATIONS_TOTAL,
    DURATIONS_SHORTEST,
    DURATIONS_LONGEST
};

/* A region's rows follow one another, the shortest calls first. */
void durations_describe(const struct report_request *request, struct table_schema *schema);
void durations_run(const struct report_request *request, struct row_writer *out);

#endif
