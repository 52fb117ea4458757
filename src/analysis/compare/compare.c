/* What changed from run A to run B. */
#include "analysis/compare/compare.h"

#include "analysis/waits/reports/wait_rows.h"

#include <string.h>

static void describe_times(const struct report_request *request, struct table_schema *schema) {
    enum group_by group_by = request->group_by;
    bool are_waits = group_by == GROUP_BY_PATTERN;
    if (group_by == GROUP_BY_NONE)
        schema_add_region(schema, "region", request);
    else if (group_by == GROUP_BY_PATH)
        schema_add_mentions(schema, group_by_names[group_by], CELL_PATH, request);
    else
        schema_add(schema, group_by_names[group_by], CELL_TEXT);
    schema->other_definitions = request->other.trace ? request->other.trace->definitions : NULL;
    schema_add_change(schema, "a_s", "b_s", "change_s", CELL_SECONDS);
    schema_add(schema, "only_in", CELL_TEXT)->optional = true;
    schema_add(schema, are_waits ? "a_count" : "a_calls", CELL_COUNT)->spare = true;
    schema_add(schema, are_waits ? "b_count" : "b_calls", CELL_COUNT)->spare = true;
    schema->measure = "change_s";
    schema->if_empty =
        are_waits ? "No waits in either selection." : "No calls in either selection.";
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    if (request->group_by == GROUP_BY_TRAFFIC)
        traffic_changes_describe(schema);
    else if (request->group_by == GROUP_BY_METRIC)
        metric_changes_describe(schema);
    else
        describe_times(request, schema);
}

static void run_times(const struct runs *runs, enum group_by group_by, struct row_writer *out) {
    struct changes changes = changes_find(runs, group_by);
    buffer text = {0};
    array_each(number, &changes.order) {
        if (!row_offer(out))
            continue;
        const struct change *change = &changes.all.items[*number];
        change_text(&changes, change, &text);
        row_start(out, change->target);
        row_text(out, buffer_text(&text));
        row_real(out, change->seconds[RUN_A]);
        row_real(out, change->seconds[RUN_B]);
        row_real(out, change->growth);
        row_text(out, change_only_in(change));
        row_number(out, change->shares[RUN_A].count);
        row_number(out, change->shares[RUN_B].count);
        row_end(out);
    }
    array_free(&text);
    changes_free(&changes);
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct runs runs = runs_of(request);
    if (request->group_by == GROUP_BY_TRAFFIC)
        traffic_changes_run(&runs, out);
    else if (request->group_by == GROUP_BY_METRIC)
        metric_changes_run(&runs, out);
    else
        run_times(&runs, request->group_by, out);
}

void note_compared_wait_gaps(const struct report_request *request, buffer *text) {
    struct runs runs = runs_of(request);
    for (unsigned run = 0; run < RUNS; run++) {
        buffer gaps = {0};
        note_wait_gaps(&runs.requests[run], &gaps);
        for (const char *rest = buffer_text(&gaps), *end; (end = strchr(rest, '\n'));
             rest = end + 1)
            buffer_format(text, "%c: %.*s\n", "AB"[run], (int)(end - rest), rest);
        array_free(&gaps);
    }
}

static void add_notes(const struct report_request *request, buffer *text) {
    struct runs runs = runs_of(request);
    describe_difference(&runs, text);
    if (request->group_by == GROUP_BY_PATTERN)
        note_compared_wait_gaps(request, text);
}

const struct report compare_report = {
    .name = "compare",
    .summary = "What changed from run A to run B",
    .describe = describe,
    .run = run,
    .groupings = GROUP_BY_BIT(GROUP_BY_GROUP) | GROUP_BY_BIT(GROUP_BY_PATH) |
                 GROUP_BY_BIT(GROUP_BY_PATTERN) | GROUP_BY_BIT(GROUP_BY_TRAFFIC) |
                 GROUP_BY_BIT(GROUP_BY_METRIC),
    .compares = true,
    .print_page = compare_print_page,
    .add_notes = add_notes,
};
