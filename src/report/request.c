#include "report/request.h"

#include "filters/search.h"

#include <string.h>

const char *const group_by_names[GROUPINGS] = {
    "none",   "rank",     "lane",      "group",  "node", "cluster", "duration",
    "time",   "instance", "construct", "device", "path", "pattern", "traffic",
    "metric", "function", "object",    "site",   "line"};

index_array request_lanes(const struct report_request *request) {
    const struct trace *trace = request->trace;
    index_array lanes = {0};
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
        if (request_holds_lane(request, lane) && index_tree(trace->index, lane)->events > 0 &&
            trace->definitions->lanes.items[lane].kind != LANE_METRIC)
            array_push(&lanes, lane);
    return lanes;
}

struct selection_loop {
    const struct report_request *request;
    bool (*holds)(const struct report_request *request, uint32_t number);
    selection_job *run;
    void *context;
};

static void run_if_selected(void *context, size_t job, struct query *query) {
    const struct selection_loop *loop = context;
    if (loop->holds(loop->request, (uint32_t)job))
        loop->run(loop->request, (uint32_t)job, query, loop->context);
}

void request_each_lane(const struct report_request *request, struct index *index,
                       selection_job *run, void *context) {
    queries_run(index, request->trace->threads, index->definitions->lanes.count, run_if_selected,
                &(struct selection_loop){request, request_holds_lane, run, context},
                request->cancel);
}

void request_each_rank(const struct report_request *request, struct index *index,
                       selection_job *run, void *context) {
    queries_run(index, request->trace->threads, index->definitions->ranks.count, run_if_selected,
                &(struct selection_loop){request, request_holds_rank, run, context},
                request->cancel);
}

/* Call matches_free whatever the result. */
static bool match_subject(const struct report_request *request, struct region_matches *matches,
                          struct error *error) {
    const struct definitions *definitions = request->trace->definitions;
    if (is_given(request->subject))
        return match_named_regions(definitions, request->subject, matches, error);
    *matches =
        (struct region_matches){.holds = memory_new(definitions->regions.count, sizeof(bool))};
    memset(matches->holds, true, definitions->regions.count);
    return true;
}

bool check_region_subject(const struct report_request *request, struct error *error) {
    struct region_matches matches;
    bool found = match_subject(request, &matches, error);
    matches_free(&matches);
    return found;
}

bool *request_regions(const struct report_request *request) {
    struct region_matches matches;
    match_subject(request, &matches, &(struct error){0});
    return matches.holds;
}

bool request_counts_rank(const struct report_request *request, uint32_t rank) {
    const struct definitions *definitions = request->trace->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    return process->lane_count > 0 && request_holds_lane(request, process->first_lane) &&
           definitions->lanes.items[process->first_lane].kind != LANE_METRIC;
}

uint32_t request_rank_count(const struct report_request *request) {
    uint32_t count = 0;
    for (uint32_t rank = 0; rank < request->trace->definitions->ranks.count; rank++)
        count += request_counts_rank(request, rank);
    return count;
}

struct range request_window_in_trace(const struct report_request *request) {
    struct range extent = trace_range(request->trace);
    struct range window = request->selection->window;
    ticks begin = LARGER(window.begin, extent.begin);
    return (struct range){
        begin, begin + range_overlap((struct range){extent.begin, extent.end - 1}, window)};
}

struct table_column *schema_add_mentions(struct table_schema *schema, const char *name,
                                         enum cell_type type,
                                         const struct report_request *request) {
    struct table_column *column = schema_add(schema, name, type);
    column->naming = MENTIONS_REGIONS;
    schema->definitions = request->trace->definitions;
    return column;
}

struct table_column *schema_add_region(struct table_schema *schema, const char *name,
                                       const struct report_request *request) {
    struct table_column *column = schema_add_mentions(schema, name, CELL_TEXT, request);
    column->naming = NAMES_ONE_REGION;
    return column;
}
