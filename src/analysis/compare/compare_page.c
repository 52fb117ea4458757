/* A comparison as text for people: the verdict, and then its tables. Declared in compare.h. */
#include "analysis/compare/compare.h"

#include "analysis/efficiency/pop_metrics.h"
#include "base/text/units.h"
#include "report/table_text.h"

enum { ROWS_OF_ONE_TABLE = 30 };

static const struct section {
    enum group_by group_by;
    size_t rows; /* In the overview, which leaves out a section without any. */
    const char *heading;
} sections[] = {
    {GROUP_BY_NONE, 10, "Regions: exclusive time, mean per rank"},
    {GROUP_BY_GROUP, 0, "Groups: exclusive time, mean per rank"},
    {GROUP_BY_PATH, 5, "Call paths (--by path)"},
    {GROUP_BY_PATTERN, 5, "Waits (--by pattern): mean per rank"},
    {GROUP_BY_TRAFFIC, 5, "Communication (--by traffic): all ranks together"},
    {GROUP_BY_METRIC, POP_METRICS + 1, "Efficiency (--by metric)"},
};

/* Starting and ending MPI often varies by more than the program does. */
static void tell_of_core(const struct runs *runs, buffer *text) {
    if (!runs_share_default_window(runs))
        return;
    double seconds[RUNS];
    for (unsigned run = 0; run < RUNS; run++) {
        const struct report_request *request = &runs->requests[run];
        seconds[run] =
            request_seconds(request, range_length(efficiency_window(request, &(const char *){0})));
    }
    buffer_format(text,
                  "From MPI_Init to MPI_Finalize (--time init:finalize), B takes %s against %s "
                  "(%+.1f%%).\n",
                  format_duration(seconds[RUN_B]).text, format_duration(seconds[RUN_A]).text,
                  100 * (seconds[RUN_B] / seconds[RUN_A] - 1));
}

static void print_section(const struct runs *runs, const struct section *section,
                          const struct report_request *request, FILE *out) {
    bool has_own_window = section->group_by == GROUP_BY_METRIC && runs_share_default_window(runs);
    fprintf(out, "\n%s%s\n", section->heading,
            has_own_window ? ": from MPI_Init to MPI_Finalize" : "");
    struct table table = report_keep(&compare_report, request);
    table_print(&table, out);
    table_free(&table);
    buffer notes = {0};
    if (section->group_by == GROUP_BY_PATTERN)
        note_compared_wait_gaps(request, &notes);
    print_wrapped_lines(&notes, out);
}

void compare_print_page(const struct report_request *request, FILE *out) {
    struct runs runs = runs_of(request);
    buffer opening = {0};
    if (describe_difference(&runs, &opening))
        tell_of_core(&runs, &opening);
    print_wrapped_lines(&opening, out);
    /* An order names a column, which only one of the tables need have. */
    bool is_overview = request->group_by == GROUP_BY_NONE && !is_given(request->order);
    for (const struct section *section = sections; section < sections + COUNT_OF(sections);
         section++) {
        if (is_overview ? section->rows == 0 : section->group_by != request->group_by)
            continue;
        struct report_request part = *request;
        part.group_by = section->group_by;
        if (part.top == 0)
            part.top = is_overview ? section->rows : ROWS_OF_ONE_TABLE;
        print_section(&runs, section, &part, out);
    }
}
