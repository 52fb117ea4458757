/* The reports. A new one is a file that defines a struct report, and a row in report.c. */
#ifndef TVIEW_ANALYSIS_REPORT_H
#define TVIEW_ANALYSIS_REPORT_H

#include "base/buffer.h"
#include "report/request.h"
#include "report/stored_table.h"

struct report {
    const char *name;
    const char *summary;
    /* Adds the columns. It must not depend on the events, which may not be loaded. */
    void (*describe)(const struct report_request *request, struct table_schema *schema);
    /* Hands rows to the sink for as long as it wants them, and returns how many there are. */
    uint64_t (*run)(const struct report_request *request, struct table_sink *sink);

    /* The rest is optional. */
    unsigned groupings; /* A GROUP_BY_BIT for each that it offers. */
    bool compares; /* It needs the request's other run, though not in `describe` and `check`. */
    bool finds_waits;
    bool takes_subject;
    bool takes_measure;
    bool takes_threshold;
    bool takes_bins; /* Also without a split by time. */
    bool (*check)(const struct report_request *request, struct error *error);
    enum group_by group_by_for_people; /* In text and charts, unless another is asked for. */
    const char *top_order; /* What decides which rows come first when not all are given. */
    void (*print_text)(const struct table *table, FILE *out); /* Gets all rows. */
    /* For text that has more than one table. It takes the place of all other printing. */
    void (*print_page)(const struct report_request *request, FILE *out);
    void (*print_dot)(const struct report_request *request, FILE *out); /* For FORMAT_DOT. */
    /* After a run: appends what people must know to read the rows, a line each. */
    void (*add_notes)(const struct report_request *request, buffer *text);
    /* The part of that which goes to stderr beside the other formats. */
    void (*add_warnings)(const struct report_request *request, buffer *text);
};

extern const struct report *const reports[];
extern const size_t report_count;

const struct report *report_find(const char *name, struct error *error);

/* Fails if the request's options do not suit the report, whatever the trace. */
bool report_check_options(const struct report *report, const struct report_request *request,
                          struct error *error);
/* The same, and also if its subject is not among the trace's definitions. */
bool report_check(const struct report *report, const struct report_request *request,
                  struct error *error);
/* Fails if the report cannot be printed so. */
bool report_check_format(const struct report *report, enum table_format format,
                         struct error *error);
struct table_schema report_schema(const struct report *report,
                                  const struct report_request *request);

/* These three take a request that has passed report_check. */
void report_run(const struct report *report, const struct report_request *request,
                struct table_sink *sink);
struct table report_keep(const struct report *report, const struct report_request *request);
void report_print(const struct report *report, const struct report_request *request,
                  enum table_format format, FILE *out);

/* The order that the rows will have. */
struct order report_order(const struct report *report, const struct report_request *request);

extern const struct report scaling_report;
extern const struct report info_report, health_report, profile_report, calltree_report,
    callers_report, calls_report, ranks_report, summary_report, matrix_report, messages_report,
    sizes_report, transfers_report, collectives_report, counters_report, io_report, tasks_report,
    threads_report, locks_report, gpu_report, kernels_report, gpu_gaps_report, waits_report,
    causes_report, critical_path_report, filter_report, efficiency_report, iterations_report,
    standstill_report, blocked_report, findings_report, compare_report, dataflow_report,
    producers_report, offload_report;

#endif
