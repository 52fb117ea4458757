/* The `waits` report: who waits, where, and in which pattern. */
#include "analysis/waits/diagnosis.h"
#include "analysis/waits/reports/wait_rows.h"
#include "base/keyed.h"
#include "index/query/sites.h"

typedef KEYED(struct path_row) lane_rows;

static void add_wait(struct path_row *row, const struct wait *wait, struct range window) {
    ticks length = range_overlap(wait->span, window);
    row->count += !wait->continues || row->count == 0;
    row->time += length;
    row->part_of_time += wait->wrong_order ? length : 0;
    if ((double)length > row->target_weight) {
        row->target_weight = (double)length;
        row->target.span = range_within(wait->span, window);
    }
}

static struct call_site site_of_wait(struct query *query, uint32_t lane, const struct wait *wait) {
    uint32_t depth = paths_get(query->index->paths, wait->path)->depth;
    struct call call;
    return depth > 0 && call_at(query, lane, wait->span.begin, depth, &call)
               ? site_of_call(query, &call)
               : (struct call_site){0};
}

static void sum_lane(const struct report_request *request, uint32_t lane, struct query *query,
                     void *by_lane) {
    const struct diagnosis *diagnosis = diagnosis_of(request->trace);
    lane_rows *rows = (lane_rows *)by_lane + lane;
    const struct lane_waits *own = &diagnosis->log->lanes[lane];
    struct wait_run run = waits_overlapping(own, request->selection->window);
    for (size_t i = run.first; i < run.end; i++) {
        const struct wait *wait = &own->waits.items[i];
        uint32_t path = wait_path(diagnosis, lane, i);
        struct path_row first = {wait->pattern, path, lane,
                                 .target = {TARGET_WAIT, lane, 1, .subject = path}};
        if (request->group_by == GROUP_BY_SITE && has_call_sites(query->index->archive))
            first.site = site_of_wait(query, lane, wait);
        add_wait(keyed_at(rows, path_row_key(&first), first), wait, request->selection->window);
    }
}

path_rows rows_of_waits(const struct report_request *request) {
    const struct trace *trace = request->trace;
    path_rows rows = {0};
    if (!diagnosis_prepare(diagnosis_of(trace), request->cancel))
        return rows;
    size_t lanes = trace->definitions->lanes.count;
    lane_rows *by_lane = memory_new(lanes, sizeof *by_lane);
    request_each_lane(request, index_unfiltered(trace->index), sum_lane, by_lane);
    for (size_t lane = 0; lane < lanes; lane++) {
        array_each(row, &by_lane[lane]) {
            row->weight = (double)row->time;
            array_push(&rows, *row);
        }
        keyed_free(&by_lane[lane]);
    }
    free(by_lane);
    return rows;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    schema_add(schema, "pattern", CELL_TEXT);
    path_rows_describe(request, schema);
    schema_add(schema, "count", CELL_COUNT);
    schema_add(schema, "wait_s", CELL_LENGTH);
    schema_add(schema, "longest_s", CELL_LENGTH)->spare = true;
    schema_add(schema, "wrong_order_s", CELL_LENGTH)->optional = true;
    schema->measure = "wait_s";
    schema->if_empty = "No waits in this selection.";
}

static void add_figures(const struct path_row *sum, const struct path_row *all,
                        struct row_writer *out) {
    (void)all;
    row_number(out, sum->count);
    row_number(out, sum->time);
    row_number(out, range_length(sum->target.span));
    row_number(out, sum->part_of_time);
}

static void run(const struct report_request *request, struct row_writer *out) {
    path_rows_run(rows_of_waits(request), true, add_figures, out);
}

const struct report waits_report = {
    .name = "waits",
    .summary = "Who waits, where, and for what",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_OF_PATH_ROWS | GROUP_BY_BIT(GROUP_BY_SITE),
    .group_by_for_people = GROUP_BY_PATH,
    .finds_waits = true,
    .add_notes = note_wait_gaps,
};
