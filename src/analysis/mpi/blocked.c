#include "analysis/mpi/blocked.h"

#include "analysis/mpi/blocked_lane.h"

struct blocked_times {
    struct blocked_scope scope;
    index_array lanes;
    blocked_pairs *by_job;
};

static bool drops_messages(const struct index *index) {
    for (uint32_t lane = 0; index->unfiltered && lane < index->definitions->lanes.count; lane++)
        if (index_messages(index, lane)->count != index_messages(index->unfiltered, lane)->count)
            return true;
    return false;
}

static void survey_lane(void *context, size_t job, struct query *query) {
    const struct blocked_times *survey = context;
    uint32_t lane = survey->lanes.items[job];
    if (query->index->definitions->lanes.items[lane].kind == LANE_THREAD)
        survey->by_job[job] = blocked_in_lane(query, lane, &survey->scope);
}

static int compare_most_time_first(const void *left, const void *right) {
    const struct blocked_pair *a = left;
    const struct blocked_pair *b = right;
    if (a->time != b->time)
        return COMPARE(b->time, a->time);
    return COMPARE(map_pair(a->rank, a->peer), map_pair(b->rank, b->peer));
}

/* Lanes come by rank, so `by_peer` need only know one rank's pairs. */
static void add_pair(struct blocked_time *sum, struct map *by_peer,
                     const struct blocked_pair *pair) {
    if (sum->pairs.count > 0 && array_last(&sum->pairs)->rank != pair->rank)
        map_free(by_peer);
    uint64_t known = map_get(by_peer, pair->peer);
    if (known < sum->pairs.count) {
        blocked_merge(&sum->pairs.items[known], pair);
    } else {
        map_put(by_peer, pair->peer, sum->pairs.count);
        array_push(&sum->pairs, *pair);
    }
    sum->total += pair->time;
}

struct blocked_time blocked_time_all(const struct report_request *request) {
    const struct trace *trace = request->trace;
    struct blocked_times survey = {.scope = {request->selection->window,
                                             blocking_calls_new(trace->definitions),
                                             drops_messages(trace->index)},
                                   .lanes = request_lanes(request)};
    survey.by_job = memory_new(survey.lanes.count, sizeof *survey.by_job);
    queries_run(trace->index, trace->threads, survey.lanes.count, survey_lane, &survey,
                request->cancel);
    struct blocked_time sum = {0};
    struct map by_peer = {0};
    for (size_t job = 0; job < survey.lanes.count; job++) {
        array_each(pair, &survey.by_job[job])
            add_pair(&sum, &by_peer, pair);
        array_free(&survey.by_job[job]);
    }
    array_sort(&sum.pairs, compare_most_time_first);
    map_free(&by_peer);
    free(survey.by_job);
    array_free(&survey.lanes);
    blocking_calls_free(&survey.scope.calls);
    return sum;
}

struct blocked_time blocked_time_top(const struct report_request *request, size_t most) {
    struct blocked_time sum = blocked_time_all(request);
    size_t kept = 0;
    array_each(pair, &sum.pairs)
        if (pair->peer != NONE && kept < most)
            sum.pairs.items[kept++] = *pair;
    sum.pairs.count = kept;
    return sum;
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    (void)request;
    schema_add(schema, "rank", CELL_ID);
    schema_add(schema, "peer", CELL_ID);
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "time_s", CELL_LENGTH);
    schema_add(schema, "longest_s", CELL_LENGTH);
    schema_add(schema, "share", CELL_RATIO);
    schema->measure = "time_s";
    schema->if_empty = "No point-to-point calls in this selection.";
}

static void hand_over(const struct blocked_pair *pair, uint128 total, struct row_writer *out) {
    row_start(out, span_target(pair->longest_lane, pair->longest));
    row_number(out, pair->rank);
    row_id(out, pair->peer);
    row_number(out, pair->calls);
    row_number(out, pair->time);
    row_number(out, range_length(pair->longest));
    row_real(out, (double)pair->time / (double)total);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct blocked_time sum = blocked_time_all(request);
    array_each(pair, &sum.pairs)
        if (row_offer(out))
            hand_over(pair, sum.total, out);
    array_free(&sum.pairs);
}

const struct report blocked_report = {
    .name = "blocked",
    .summary = "Time blocked, by rank and peer",
    .describe = describe,
    .run = run,
};
