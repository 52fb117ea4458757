/* Puts a trace and its reference side by side, under random windows, ranks and filters. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_VALIDATION_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_VALIDATION_H

#include "tests/support/reference/reference_filter.h"
#include "tests/support/tables.h"

/* Of shown calls, copies aside. Path 0 is the empty one. */
struct validation_path {
    uint32_t caller;
    uint32_t name;
    uint32_t depth;
    char *text;
};

/* What the filter leaves of a reference's frame. */
struct validation_frame {
    uint32_t path;
    uint32_t group;     /* Of the innermost shown call or copy; NONE if there is none. */
    bool is_listed;     /* Its innermost call is shown, and is no copy. */
    uint32_t continued; /* `path`, after the path that forked its thread. */
};

struct validation_lane {
    const struct reference_lane *reference;
    struct validation_frame *frames;
};

struct validation {
    const struct reference *reference;
    struct rng rng;
    uint32_t *group_by_name; /* Taken from our reader: it has no independent source. */
    struct reference_filter filter;
    ARRAY(struct validation_path) paths;
    ARRAY(struct validation_lane) lanes; /* The selected ones. */
    struct selection selection;
    struct report_request request; /* With the filtered trace and the selection, and no more. */
};

typedef void validator(struct validation *validation);

/* TVIEW_TEST_SEED changes the traces and the picks. */
void validate_generated_traces(validator *check_reports);
/* Skips the test if they are absent. */
void validate_real_traces(validator *check_reports);
/* The `main` of a program that has just these two tests. */
int validate_main(validator *check_reports);

struct kept_table validation_table(const struct validation *validation, const char *report,
                                   enum group_by group_by);

static inline bool validation_overlaps(const struct validation *validation, struct range span) {
    struct range window = validation->selection.window;
    return range_overlap(span, window) > 0 || range_holds(window, span.begin);
}

static inline double validation_seconds(const struct validation *validation, uint64_t time) {
    return (double)time / (double)validation->request.trace->definitions->ticks_per_second;
}

static inline const char *validation_name(const struct validation *validation, uint32_t path) {
    return path ? validation->reference->names.items[validation->paths.items[path].name] : "";
}

static inline uint32_t validation_group(const struct validation *validation, uint32_t path) {
    return validation->group_by_name[validation->paths.items[path].name];
}

/* Whether a rank is selected, and has a lane that can hold calls. */
bool validation_counts_rank(const struct validation *validation, uint32_t rank);

/* What tells a lane's rows from others under a split, for tables_expected.h. */
uint64_t validation_owner_key(const struct reference_lane *lane, enum group_by group_by);
/* The column that holds it; empty if there is none. */
const char *validation_owner_column(enum group_by group_by);

#endif
