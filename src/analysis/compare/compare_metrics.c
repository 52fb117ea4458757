/* The efficiency metrics of two runs. Declared in compare.h. */
#include "analysis/compare/compare.h"

#include "analysis/efficiency/efficiency.h"

#include <math.h>
#include <string.h>

struct metric_change {
    const char *name;
    double values[RUNS]; /* NAN where a run has none. */
    size_t place;        /* Breaks ties: first the metrics that A has, in their usual order. */
};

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

void metric_changes_run(const struct runs *runs, struct row_writer *out) {
    struct window_metrics found[RUNS];
    for (unsigned run = 0; run < RUNS; run++) {
        struct report_request request = runs->requests[run];
        request.keeps_window |= !runs_share_default_window(runs);
        found[run] = window_metrics_of(&request);
    }
    ARRAY(struct metric_change) changes = {0};
    for (size_t metric = 0; metric < WINDOW_METRICS; metric++) {
        double a = found[RUN_A].values[metric];
        double b = found[RUN_B].values[metric];
        size_t place = isfinite(a) ? metric : WINDOW_METRICS + metric;
        if (isfinite(a) || isfinite(b))
            array_push(&changes, (struct metric_change){window_metric_name(metric), {a, b}, place});
    }
    array_sort(&changes, compare_sizes);
    array_each(change, &changes) {
        row_start(out, (struct target){.kind = TARGET_NONE});
        row_text(out, change->name);
        row_real(out, change->values[RUN_A]);
        row_real(out, change->values[RUN_B]);
        row_real(out, change->values[RUN_B] - change->values[RUN_A]);
        row_end(out);
    }
    array_free(&changes);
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
