/* The columns of `ranks` that say what the system gave a process. */
#ifndef TVIEW_ANALYSIS_PROFILE_RANK_USAGE_H
#define TVIEW_ANALYSIS_PROFILE_RANK_USAGE_H

#include "analysis/report.h"
#include "index/query/query.h"

/* Each is NAN where it is not recorded. */
struct rank_usage {
    double cpu_seconds;
    double switches;
    double peak_bytes; /* From the start to the first reading that the window does not hold. */
    double cores;
};

struct rank_usage rank_usage_of(const struct report_request *request, struct query *query,
                                uint32_t rank);
/* The members' mean CPU time and switches, their highest peak, and their fewest cores. */
struct rank_usage cluster_usage(const struct rank_usage *by_rank, const index_array *members);

void describe_usage(struct table_schema *schema);
void row_usage(struct row_writer *out, struct rank_usage usage);

#endif
