/* What the reports of data flow share. */
#ifndef TVIEW_ANALYSIS_DATAFLOW_FLOWS_H
#define TVIEW_ANALYSIS_DATAFLOW_FLOWS_H

#include "analysis/report.h"
#include "base/keyed.h"

struct flow {
    uint32_t rank; /* 0 unless the request is split by rank. */
    uint32_t writer;
    uint32_t reader;
    uint32_t object;
    uint128 bytes;
    uint128 distinct_bytes; /* Reading the same written bytes again does not count. */
};

typedef KEYED(struct flow) flow_list;

static inline const struct dataflow *request_dataflow(const struct report_request *request) {
    return &request->trace->definitions->dataflow;
}

/* The flows of the selected ranks that reach the threshold, and are from or to a function of the
 * subject; the largest first. The caller frees them. */
flow_list request_flows(const struct report_request *request);

/* Flags the functions that the subject names, or all without one. The caller frees the array. */
bool *request_functions(const struct report_request *request);

/* Parses a size, or a percentage of `total`. NULL and the empty text are 0. */
bool threshold_parse(const char *text, uint128 total, uint128 *least, struct error *error);
/* The request's threshold in bytes. A percentage is of all that the selected ranks have read. */
uint128 request_threshold(const struct report_request *request);

struct target function_target(const struct report_request *request, uint32_t function);

/* Explains an empty table, for a schema's `if_empty`. */
const char *why_no_flows(const struct report_request *request);
/* These three are members of struct report. */
void add_flow_notes(const struct report_request *request, buffer *text);
void add_flow_warnings(const struct report_request *request, buffer *text);
void print_flow_graph(const struct report_request *request, FILE *out);

#endif
