#include "analysis/profile/path_figures.h"
#include "index/gpu/streams.h"
#include "index/query/call_lists.h"
#include "index/threads/fork_context.h"

#include <stdlib.h>

enum { DURATION_COLUMN = 4 };

struct listing {
    const struct trace *trace;
    struct row_writer *out;
    const bool *regions;
    uint32_t last_path;
    buffer path;
    struct query *query; /* These two continue paths. */
    struct fork_paths fork_paths;
};

static void describe(const struct report_request *request, struct table_schema *schema) {
    schema_add(schema, "rank", CELL_ID);
    schema_add(schema, "lane", CELL_ID)->spare = true;
    schema_add_mentions(schema, "path", CELL_PATH, request);
    schema_add(schema, "start_s", CELL_INSTANT);
    schema_add(schema, "duration_s", CELL_LENGTH);
    schema->measure = "duration_s";
    schema->if_empty = "No such calls in this selection.";
}

static bool hand_over(void *context, const struct listed_call *call) {
    struct listing *listing = context;
    const struct lane *lane = &listing->trace->definitions->lanes.items[call->lane];
    uint32_t path = lane->kind == LANE_GPU
                        ? stream_own_path(listing->trace->index, call->path)
                        : fork_context_path_by_scan(listing->query, &listing->fork_paths,
                                                    call->lane, call->enter, call->path);
    if (path != listing->last_path)
        path_text(listing->trace, path, &listing->path);
    listing->last_path = path;
    struct row_writer *out = listing->out;
    row_start(out, call_target(call->lane, call->path, call->enter));
    row_number(out, lane->rank);
    row_number(out, lane->location);
    row_text(out, buffer_text(&listing->path));
    row_instant(out, call->span.begin);
    row_number(out, call->length);
    row_end(out);
    return !out->is_full;
}

static void count_calls(void *context, uint32_t lane, const struct path_figures *paths,
                        size_t count) {
    (void)lane;
    struct listing *listing = context;
    for (size_t i = 0; i < count; i++)
        if (listing->regions[paths_get(listing->trace->index->paths, paths[i].path)->region])
            listing->out->count += paths[i].calls;
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    bool *regions = request_regions(request);
    struct listing listing = {.trace = trace, .out = out, .regions = regions};
    listing.query = query_open(trace->index, request->cancel);
    listing.fork_paths.paths = trace->index->paths;
    fork_contexts_prepare(trace->index, &request->selection->ranks, trace->threads,
                          request->cancel);
    index_array lanes = request_lanes(request);
    struct call_listing calls = {trace->index,   &lanes,    request->selection->window,
                                 regions,        hand_over, &listing,
                                 request->cancel};
    struct order order = report_order(&calls_report, request);
    if (request->top > 0 && order.column == DURATION_COLUMN && order.descending)
        calls_list_longest(&calls, request->top);
    else
        calls_list_all(&calls);
    out->count = 0; /* The tree knows how many there are, listed or not. */
    for_each_lane_figures(request, count_calls, &listing);
    query_close(listing.query);
    fork_paths_free(&listing.fork_paths);
    array_free(&lanes);
    array_free(&listing.path);
    free(regions);
}

const struct report calls_report = {
    .name = "calls",
    .summary = "Single calls; the longest, unless all are asked for",
    .describe = describe,
    .run = run,
    .takes_subject = true,
    .check = check_region_subject,
    .top_order = "duration_s",
};
