/* What the critical path spends its time on, and how much of that an even load would save. */
#include "analysis/waits/critical_path.h"
#include "analysis/waits/reports/wait_rows.h"
#include "base/keyed.h"
#include "index/threads/fork_context.h"

struct lane_sums {
    path_rows rows;
    ARRAY(struct total) busy;
};

struct summing {
    const struct report_request *request;
    const struct critical_path *path;
    struct lane_sums *lanes;
};

static void add_segment(struct query *query, uint32_t lane, struct range span,
                        struct path_totals *sums) {
    path_totals_clear(&query->totals);
    fork_context_times(query, lane, span, &query->totals);
    ticks left = range_length(span);
    array_each(total, &query->totals.totals) {
        uint32_t path = busy_path(query->index, lane, total->path);
        path_totals_at(sums, path == NONE ? PATH_ROOT : path)->time += total->time;
        left -= SMALLER(left, total->time);
    }
    path_totals_at(sums, PATH_ROOT)->time += left;
}

static void sum_lane(const struct report_request *request, uint32_t lane, struct query *query,
                     void *context) {
    const struct summing *summing = context;
    struct range window = request->selection->window;
    const struct lane_segments *segments = &summing->path->lanes[lane];
    struct range longest = {0};
    struct path_totals sums = {0};
    for (size_t i = overlay_first_after(&segments->overlay, window.begin);
         i < segments->spans.count && segments->spans.items[i].begin < window.end; i++) {
        struct range span = range_within(segments->spans.items[i], window);
        add_segment(query, lane, span, &sums);
        longest = range_length(span) > range_length(longest) ? span : longest;
    }
    array_each(total, &sums.totals)
        if (total->time > 0)
            array_push(&summing->lanes[lane].rows,
                       (struct path_row){.path = total->path,
                                         .lane = lane,
                                         .time = total->time,
                                         .weight = (double)total->time,
                                         .target = target_of_busy_path(lane, total->path, longest),
                                         .target_weight = (double)total->time});
    path_totals_clear(&sums);
    const struct segment *last = array_last(&summing->path->segments);
    busy_totals(diagnosis_of(request->trace), query, lane,
                range_within(window, (struct range){0, last->span.end}), &sums);
    array_each(total, &sums.totals)
        if (total->time > 0)
            array_push(&summing->lanes[lane].busy, *total);
    path_totals_free(&sums);
}

struct balance {
    double on_path;
    double busy; /* Summed over the ranks. */
};

typedef KEYED(struct balance) balance_list;

/* A rank's time in a path is the mean of its lanes that have any. */
static void add_rank(const struct summing *summing, const struct rank *process,
                     balance_list *balances) {
    struct path_totals totals = {0};
    rank_each_lane(lane, process)
        array_each(total, &summing->lanes[lane].busy)
            path_totals_add(&totals,
                            &(struct total){.time = total->time, .calls = 1, .path = total->path});
    array_each(total, &totals.totals) {
        uint64_t number = map_get(&balances->places, total->path);
        if (number < balances->count)
            balances->items[number].busy += (double)total->time / (double)total->calls;
    }
    path_totals_free(&totals);
}

static void add_imbalances(const struct summing *summing, path_rows *rows) {
    const struct definitions *definitions = summing->request->trace->definitions;
    balance_list balances = {0};
    array_each(row, rows)
        keyed_at(&balances, row->path, (struct balance){0})->on_path += row->weight;
    double ranks = request_rank_count(summing->request);
    array_each(process, &definitions->ranks)
        add_rank(summing, process, &balances);
    array_each(row, rows) {
        const struct balance *balance = keyed_at(&balances, row->path, (struct balance){0});
        double imbalance = LARGER(balance->on_path - balance->busy / LARGER(ranks, 1), 0);
        row->figures[IMBALANCE] = imbalance * row->weight / balance->on_path;
    }
    keyed_free(&balances);
}

path_rows rows_of_critical_path(const struct report_request *request) {
    const struct trace *trace = request->trace;
    path_rows rows = {0};
    if (!diagnosis_prepare(diagnosis_of(trace), request->cancel) ||
        critical_path_of(diagnosis_of(trace))->segments.count == 0)
        return rows;
    size_t lanes = trace->definitions->lanes.count;
    struct summing summing = {request, critical_path_of(diagnosis_of(trace)),
                              memory_new(lanes, sizeof *summing.lanes)};
    request_each_lane(request, trace->index, sum_lane, &summing);
    for (size_t lane = 0; lane < lanes; lane++)
        array_each(row, &summing.lanes[lane].rows)
            array_push(&rows, *row);
    add_imbalances(&summing, &rows);
    for (size_t lane = 0; lane < lanes; lane++) {
        array_free(&summing.lanes[lane].rows);
        array_free(&summing.lanes[lane].busy);
    }
    free(summing.lanes);
    return rows;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    path_rows_describe(request, schema);
    schema_add(schema, "time_s", CELL_LENGTH);
    schema_add(schema, "imbalance_s", CELL_SECONDS);
    schema_add(schema, "share", CELL_RATIO)->spare = true;
    schema->measure = "time_s";
    schema->if_empty = "The critical path does not pass through this selection.";
}

static void add_figures(const struct path_row *sum, const struct path_row *all,
                        struct row_writer *out) {
    row_number(out, sum->time);
    row_real(out,
             sum->figures[IMBALANCE] / (double)out->request->trace->definitions->ticks_per_second);
    row_real(out, (double)sum->time / (double)all->time);
}

static void run(const struct report_request *request, struct row_writer *out) {
    path_rows_run(rows_of_critical_path(request), false, add_figures, out);
}

static void add_notes(const struct report_request *request, buffer *text) {
    const struct wait_log *log = diagnosis_of(request->trace)->log;
    size_t waits = 0;
    for (size_t lane = 0; log && lane < log->lane_count; lane++)
        waits += log->lanes[lane].waits.count;
    if (log && waits == 0 && definitions_count_lanes(request->trace->definitions, LANE_THREAD) > 1)
        buffer_add(text, "The trace shows no lane waiting for another, so the path may miss the "
                         "work that matters.\n");
    note_wait_gaps(request, text);
}

const struct report critical_path_report = {
    .name = "critical-path",
    .summary = "The work that decides the run's length",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_OF_PATH_ROWS,
    .finds_waits = true,
    .add_notes = add_notes,
};
