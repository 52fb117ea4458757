/* The rows of `efficiency` for two runs. Declared in compare.h. */
#include "analysis/compare/compare.h"

#include "analysis/efficiency/efficiency.h"

#include <math.h>
#include <string.h>

struct metric_change {
    const char *name;
    double values[RUNS]; /* NAN where a run has none. */
    size_t place;
};

typedef ARRAY(struct metric_change) metric_changes;

static struct metric_change *metric_named(metric_changes *changes, const char *name) {
    array_each(change, changes)
        if (strcmp(change->name, name) == 0)
            return change;
    array_push(changes, (struct metric_change){name, {NAN, NAN}, changes->count});
    return array_last(changes);
}

/* A metric that only one run has counts as changed by all of its value. */
static double size_of(const struct metric_change *change) {
    return fabs(fmax(change->values[RUN_B], 0) - fmax(change->values[RUN_A], 0));
}

static int compare_sizes(const void *left, const void *right) {
    const struct metric_change *a = left;
    const struct metric_change *b = right;
    int order = COMPARE(size_of(b), size_of(a));
    return order ? order : COMPARE(a->place, b->place);
}

void metric_changes_describe(struct table_schema *schema) {
    schema_add(schema, "metric", CELL_TEXT);
    schema_add_change(schema, "a", "b", "change", CELL_RATIO);
    schema->measure = "change";
    schema->if_empty = "No rank in either selection has events.";
}

uint64_t metric_changes_run(const struct runs *runs, struct table_sink *sink) {
    struct table tables[RUNS];
    metric_changes changes = {0};
    for (unsigned run = 0; run < RUNS; run++) {
        struct report_request request = runs->requests[run];
        request.keeps_window |= !runs_share_default_window(runs);
        tables[run] = report_keep(&efficiency_report, &request);
        array_each(row, &tables[run].rows)
            if (!row->cells[EFFICIENCY_VALUE].absent)
                metric_named(&changes, row->cells[EFFICIENCY_METRIC].text)->values[run] =
                    row->cells[EFFICIENCY_VALUE].real;
    }
    array_sort(&changes, compare_sizes);
    array_each(change, &changes) {
        struct table_row row;
        row_start(&row, (struct target){.kind = TARGET_NONE});
        row_text(&row, change->name);
        row_real(&row, change->values[RUN_A]);
        row_real(&row, change->values[RUN_B]);
        row_real(&row, change->values[RUN_B] - change->values[RUN_A]);
        if (!sink->row(sink, &row))
            break;
    }
    uint64_t rows = changes.count;
    array_free(&changes);
    for (unsigned run = 0; run < RUNS; run++)
        table_free(&tables[run]);
    return rows;
}

bool runs_share_default_window(const struct runs *runs) {
    for (unsigned run = 0; run < RUNS; run++) {
        const char *origin = NULL;
        efficiency_window(&runs->requests[run], &origin);
        if (strcmp(origin, "init:finalize") != 0)
            return false;
    }
    return true;
}
