/* Puts a trace and its reference side by side, under random windows, ranks and filters. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_AUDIT_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_AUDIT_H

#include "tests/support/reference/reference_filter.h"
#include "tests/support/tables.h"

/* Of shown calls, copies aside. Path 0 is the empty one. */
struct audit_path {
    uint32_t caller;
    uint32_t name;
    uint32_t depth;
    char *text;
};

/* What the filter leaves of a reference's frame. */
struct audit_frame {
    uint32_t path;
    uint32_t group;     /* Of the innermost shown call or copy; NONE if there is none. */
    bool is_listed;     /* Its innermost call is shown, and is no copy. */
    uint32_t continued; /* `path`, after the path that forked its thread. */
};

struct audit_lane {
    const struct reference_lane *reference;
    struct audit_frame *frames;
};

struct audit {
    const struct reference *reference;
    struct rng rng;
    uint32_t *group_by_name; /* Taken from our reader: it has no independent source. */
    struct reference_filter filter;
    ARRAY(struct audit_path) paths;
    ARRAY(struct audit_lane) lanes; /* The selected ones. */
    struct selection selection;
    struct report_request request; /* With the filtered trace and the selection, and no more. */
};

typedef void auditor(struct audit *audit);

/* TVIEW_TEST_SEED changes the traces and the picks. */
void audit_generated_traces(auditor *check_reports);
/* Skips the test if they are absent. */
void audit_real_traces(auditor *check_reports);
/* The `main` of a program that has just these two tests. */
int audit_main(auditor *check_reports);

struct kept_table audit_table(const struct audit *audit, const char *report,
                              enum group_by group_by);

static inline bool audit_overlaps(const struct audit *audit, struct range span) {
    struct range window = audit->selection.window;
    return range_overlap(span, window) > 0 || range_holds(window, span.begin);
}

static inline double audit_seconds(const struct audit *audit, uint64_t time) {
    return (double)time / (double)audit->request.trace->definitions->ticks_per_second;
}

static inline const char *audit_name(const struct audit *audit, uint32_t path) {
    return path ? audit->reference->names.items[audit->paths.items[path].name] : "";
}

static inline uint32_t audit_group(const struct audit *audit, uint32_t path) {
    return audit->group_by_name[audit->paths.items[path].name];
}

/* Whether a rank is selected, and has a lane that can hold calls. */
bool audit_counts_rank(const struct audit *audit, uint32_t rank);

/* What tells a lane's rows from others under a split, for tables_expected.h. */
uint64_t audit_owner_key(const struct reference_lane *lane, enum group_by group_by);
/* The column that holds it; empty if there is none. */
const char *audit_owner_column(enum group_by group_by);

#endif
