/* The time of two runs side by side, matched by name: per region, group, call path or wait. */
#ifndef TVIEW_ANALYSIS_COMPARE_CHANGES_H
#define TVIEW_ANALYSIS_COMPARE_CHANGES_H

#include "analysis/report.h"

enum { RUN_A, RUN_B, RUNS };

/* A comparison's request, split into one for each run, without order or top. It borrows. */
struct runs {
    struct report_request requests[RUNS];
    unsigned own; /* The run that the rows' targets refer to. */
    uint32_t ranks[RUNS];
    double seconds[RUNS]; /* The length of the window, within the trace. */
    bool are_whole;
};

struct runs runs_of(const struct report_request *request);

struct run_share {
    uint128 time;
    uint128 main_time; /* On the ranks' main threads. */
    uint64_t count;
    bool is_present;
};

struct change {
    const char *name; /* Borrowed from a trace. */
    uint32_t caller;  /* A call path's caller, as an index of `all`; else NONE. */
    struct run_share shares[RUNS];
    struct target target;
    bool is_library; /* Not the application's own code, so that a wait may lie in it. */

    /* Means per rank. */
    double seconds[RUNS];
    double growth;
    double main_growth;
};

struct changes {
    ARRAY(struct change) all;
    index_array order; /* The changes that either run has, the largest first. */
    struct map by_name;
};

/* Finds the changes by region (GROUP_BY_NONE), or by group, path or wait pattern. */
struct changes changes_find(const struct runs *runs, enum group_by group_by);
void changes_free(struct changes *changes);

/* Replaces the text with the name, after those of any callers. */
void change_text(const struct changes *changes, const struct change *change, buffer *text);

/* The only run that has the change's subject, "A" or "B"; NULL if both have it. */
const char *change_only_in(const struct change *change);

#endif
