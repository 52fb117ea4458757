/* The lengths and launch latencies of the kernels of each name. */
#include "analysis/owner.h"
#include "base/keyed.h"
#include "index/gpu/launch_queries.h"
#include "index/gpu/streams.h"
#include "index/query/open_calls.h"

#include <string.h>

struct kernel_figures {
    uint32_t owner;
    uint32_t region;
    const char *name;
    uint64_t calls;
    uint128 total;
    ticks shortest;
    ticks longest;
    uint64_t launches;
    uint128 latency;
};

struct kernel_table {
    const struct report_request *request;
    KEYED(struct kernel_figures) rows;
    uint32_t lane; /* The one being read. */
};

struct gathering {
    struct kernel_table all;
    pthread_mutex_t lock;
};

static struct kernel_figures *figures_of(struct kernel_table *table, uint32_t owner,
                                         uint32_t region) {
    const char *name = table->request->trace->definitions->regions.items[region].name;
    return keyed_at(&table->rows, map_pair(owner, region),
                    (struct kernel_figures){owner, region, name, .shortest = UINT64_MAX});
}

static void add_call(void *context, const struct open_call *call, ticks end) {
    struct kernel_table *table = context;
    const struct index *index = table->request->trace->index;
    if (!stream_path_is_kernel(index, call->path))
        return;
    struct kernel_figures *figures = figures_of(table, owner_of_lane(table->request, table->lane),
                                                paths_get(index->paths, call->path)->region);
    figures->calls++;
    figures->total += end - call->begin;
    figures->shortest = SMALLER(figures->shortest, end - call->begin);
    figures->longest = LARGER(figures->longest, end - call->begin);
}

static void add_launch(void *context, const struct message *launch) {
    struct kernel_table *table = context;
    struct kernel_figures *figures =
        figures_of(table, owner_of_lane(table->request, launch->receiver), launch->communicator);
    figures->launches++;
    figures->latency += launch->received - launch->sent;
}

static void merge(struct kernel_table *table, const struct kernel_figures *more) {
    struct kernel_figures *sum = figures_of(table, more->owner, more->region);
    sum->calls += more->calls;
    sum->total += more->total;
    sum->shortest = SMALLER(sum->shortest, more->shortest);
    sum->longest = LARGER(sum->longest, more->longest);
    sum->launches += more->launches;
    sum->latency += more->latency;
}

static void gather_rank(const struct report_request *request, uint32_t number, struct query *query,
                        void *context) {
    struct gathering *gathering = context;
    const struct definitions *definitions = request->trace->definitions;
    const struct rank *rank = &definitions->ranks.items[number];
    struct range window = request->selection->window;
    struct kernel_table own = {.request = request};
    for (own.lane = rank->first_lane; own.lane < rank->first_lane + rank->lane_count; own.lane++)
        if (definitions->lanes.items[own.lane].kind == LANE_GPU)
            calls_in_window(query, own.lane, window,
                            &(struct call_scan){.handle = add_call, .context = &own});
    launches_in_window(query, rank, window, add_launch, &own);
    pthread_mutex_lock(&gathering->lock);
    array_each(figures, &own.rows)
        if (figures->calls > 0)
            merge(&gathering->all, figures);
    pthread_mutex_unlock(&gathering->lock);
    keyed_free(&own.rows);
}

static int compare_rows(const void *left, const void *right) {
    const struct kernel_figures *a = left;
    const struct kernel_figures *b = right;
    if (a->owner != b->owner)
        return COMPARE(a->owner, b->owner);
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(a->name, b->name);
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add_region(schema, "kernel", request);
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "total_s", CELL_LENGTH);
    schema_add(schema, "min_s", CELL_LENGTH);
    schema_add(schema, "mean_s", CELL_SECONDS);
    schema_add(schema, "max_s", CELL_LENGTH);
    schema_add(schema, "share", CELL_RATIO)->spare = true;
    schema_add(schema, "launches", CELL_COUNT)->for_scripts = true;
    schema_add(schema, "latency_s", CELL_SECONDS)->optional = true;
    schema->measure = "total_s";
    schema->if_empty = "No kernels in this selection.";
}

static void hand_over(const struct kernel_figures *figures, uint128 all_time,
                      struct row_writer *out) {
    owner_start_row(out, figures->owner,
                    (struct target){.kind = TARGET_REGION, .subject = figures->region});
    row_text(out, figures->name);
    row_number(out, figures->calls);
    row_number(out, figures->total);
    row_number(out, figures->shortest);
    row_mean_seconds(out, figures->total, figures->calls);
    row_number(out, figures->longest);
    row_real(out, (double)figures->total / (double)LARGER(all_time, 1));
    row_number(out, figures->launches);
    row_mean_seconds(out, figures->latency, figures->launches);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    struct gathering gathering = {{.request = request}, PTHREAD_MUTEX_INITIALIZER};
    request_each_rank(request, request->trace->index, gather_rank, &gathering);
    array_sort(&gathering.all.rows, compare_rows);
    uint128 all_time = 0;
    array_each(figures, &gathering.all.rows)
        all_time += figures->total;
    array_each(figures, &gathering.all.rows)
        if (row_offer(out))
            hand_over(figures, all_time, out);
    keyed_free(&gathering.all.rows);
}

const struct report kernels_report = {
    .name = "kernels",
    .summary = "Time and launch latency per kernel",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_BY_OWNER,
};
