/* The reports. A new one is a file with its function, and a row in report.c. */
#ifndef TVIEW_ANALYSIS_REPORT_H
#define TVIEW_ANALYSIS_REPORT_H

#include "analysis/table.h"
#include "load/trace.h"
#include "model/selection.h"

enum split { SPLIT_NONE, SPLIT_BY_RANK, SPLIT_BY_LANE, SPLIT_BY_GROUP, SPLITS };
extern const char *const split_names[SPLITS];

struct report_request {
    const struct trace *trace; /* Loaded. */
    const struct selection *selection;
    enum split split;
};

/* Adds its columns to `shape`, and hands the table to the sink. */
typedef void report_function(const struct report_request *request, struct table_shape *shape,
                             struct table_sink *sink);

struct report {
    const char *name;
    const char *summary;
    report_function *run;
    bool splits;
};

extern const struct report reports[];
extern const size_t report_count;

const struct report *report_find(const char *name, struct error *error);
void report_run(const struct report *report, const struct report_request *request,
                struct table_sink *sink);

report_function report_info, report_health, report_profile, report_matrix, report_messages;

static inline bool request_holds_lane(const struct report_request *request, uint32_t lane) {
    return rank_set_holds(&request->selection->ranks, rank_of(request->trace->definitions, lane));
}

#endif
