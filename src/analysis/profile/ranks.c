#include "filters/ranks.h"
#include "analysis/profile/clusters.h"
#include "analysis/profile/rank_usage.h"
#include "analysis/report.h"
#include "index/query/class_times.h"
#include "load/damage.h"
#include "report/lanes.h"

#include <stdlib.h>

/* Copies come last, after `difference`, so that the other columns keep their places. */
static const char *const column_names[GROUP_COUNT] = {
    [GROUP_APPLICATION] = "application_s",
    [GROUP_MPI] = "mpi_s",
    [GROUP_SHMEM] = "shmem_s",
    [GROUP_OPENMP] = "openmp_s",
    [GROUP_PTHREAD] = "pthread_s",
    [GROUP_CUDA] = "cuda_s",
    [GROUP_HIP] = "hip_s",
    [GROUP_OPENCL] = "opencl_s",
    [GROUP_OPENACC] = "openacc_s",
    [GROUP_KERNEL] = "kernel_s",
    [GROUP_IO] = "io_s",
    [GROUP_TRACER] = "tracer_s",
};

struct totals {
    const struct report_request *request;
    uint128 (*ticks)[GROUP_COUNT]; /* By rank, */
    struct rank_usage *usage;      /* as this is. */
    index_array ranks; /* The selected ones that are whole. These two follow their order: */
    struct group_times *times;
    uint8_t *clusters;
};

static void describe(const struct report_request *request, struct table_schema *schema) {
    bool by_cluster = request->group_by == GROUP_BY_CLUSTER;
    if (!by_cluster) {
        schema_add(schema, "rank", CELL_ID);
        schema_add(schema, "node", CELL_TEXT);
    }
    schema_add(schema, "cluster", CELL_ID);
    if (by_cluster) {
        schema_add(schema, "ranks", CELL_COUNT);
        schema_add(schema, "members", CELL_TEXT);
    }
    for (unsigned group = 0; group < GROUP_COUNT; group++)
        if (column_names[group])
            schema_add_group(schema, column_names[group], by_cluster ? CELL_SECONDS : CELL_LENGTH,
                             group);
    if (by_cluster)
        schema_add(schema, "difference", CELL_TEXT)->optional = true;
    schema_add_group(schema, "copy_s", by_cluster ? CELL_SECONDS : CELL_LENGTH, GROUP_COPY);
    describe_usage(schema);
    schema->if_empty = by_cluster && damaged_lane_count(request->trace) > 0
                           ? "No whole rank in this selection has calls."
                           : "No rank in this selection has calls.";
}

static void sum_rank(const struct report_request *request, uint32_t rank, struct query *query,
                     void *context) {
    const struct totals *totals = context;
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    totals->usage[rank] = rank_usage_of(request, query, rank);
    rank_each_lane(lane, process) {
        struct class_times times = group_times_in_window(query, lane, request->selection->window);
        for (size_t group = 0; group < GROUP_COUNT; group++)
            totals->ticks[rank][group] += times.of[group];
    }
}

static struct target target_of(const struct totals *totals, uint32_t rank) {
    const struct rank *process = &totals->request->trace->definitions->ranks.items[rank];
    return lanes_target(process->first_lane, process->lane_count);
}

/* A damaged rank's times are too short, so it is in no cluster. */
static bool is_damaged(const struct report_request *request, uint32_t rank) {
    const struct rank *process = &request->trace->definitions->ranks.items[rank];
    return lanes_known_until(index_unfiltered(request->trace->index), process->first_lane,
                             process->lane_count) < request->selection->window.end;
}

/* `cluster` may be NONE. */
static void hand_over_rank(const struct totals *totals, uint32_t rank, uint32_t cluster,
                           struct row_writer *out) {
    const struct definitions *definitions = totals->request->trace->definitions;
    row_start(out, target_of(totals, rank));
    row_number(out, rank);
    row_text(out, definitions->nodes.items[definitions->ranks.items[rank].node]);
    row_number(out, cluster + 1U)->absent = cluster == NONE;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        if (column_names[group])
            row_number(out, totals->ticks[rank][group]);
    row_number(out, totals->ticks[rank][GROUP_COPY]);
    row_usage(out, totals->usage[rank]);
    row_end(out);
}

static void hand_over_ranks(const struct totals *totals, struct row_writer *out) {
    size_t place = 0;
    for (uint32_t rank = 0; rank < totals->request->trace->definitions->ranks.count; rank++)
        if (request_counts_rank(totals->request, rank))
            hand_over_rank(totals, rank,
                           is_damaged(totals->request, rank) ? NONE : totals->clusters[place++],
                           out);
}

/* Returns the members' mean. */
static struct group_times gather_cluster(const struct totals *totals, unsigned cluster,
                                         index_array *members) {
    struct group_times mean = {{0}};
    members->count = 0;
    for (size_t place = 0; place < totals->ranks.count; place++) {
        if (totals->clusters[place] != cluster)
            continue;
        array_push(members, totals->ranks.items[place]);
        for (size_t group = 0; group < GROUP_COUNT; group++)
            mean.seconds[group] += totals->times[place].seconds[group];
    }
    for (size_t group = 0; group < GROUP_COUNT; group++)
        mean.seconds[group] /= (double)members->count;
    return mean;
}

/* The groups that gain and lose most, as shares of the usual rank's time. */
static void describe_difference(const struct group_times *mean, const struct group_times *usual,
                                buffer *text) {
    double changes[GROUP_COUNT];
    double total = 0;
    size_t extremes[2] = {0, 0};
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        changes[group] = mean->seconds[group] - usual->seconds[group];
        total += usual->seconds[group];
        extremes[0] = changes[group] > changes[extremes[0]] ? group : extremes[0];
        extremes[1] = changes[group] < changes[extremes[1]] ? group : extremes[1];
    }
    for (size_t i = 0; i < COUNT_OF(extremes) && total > 0; i++) {
        double percent = 100 * changes[extremes[i]] / total;
        if ((i == 0 ? percent : -percent) >= 0.5)
            buffer_format(text, "%s%s %+.0f%%", text->count ? ", " : "", group_names[extremes[i]],
                          percent);
    }
}

static void hand_over_clusters(const struct totals *totals, unsigned count,
                               struct row_writer *out) {
    index_array members = {0};
    struct group_times usual;
    for (unsigned cluster = 0; cluster < count; cluster++) {
        struct group_times mean = gather_cluster(totals, cluster, &members);
        if (members.count == 0)
            break;
        usual = cluster == 0 ? mean : usual;
        buffer list = {0};
        buffer difference = {0};
        format_rank_list(members.items, members.count, &list);
        describe_difference(&mean, &usual, &difference);
        row_start(out, target_of(totals, members.items[0]));
        row_number(out, cluster + 1);
        row_number(out, members.count);
        row_text(out, buffer_text(&list));
        for (size_t group = 0; group < GROUP_COUNT; group++)
            if (column_names[group])
                row_real(out, mean.seconds[group]);
        row_text(out, buffer_text(&difference));
        row_real(out, mean.seconds[GROUP_COPY]);
        row_usage(out, cluster_usage(totals->usage, &members));
        row_end(out);
        array_free(&list);
        array_free(&difference);
    }
    array_free(&members);
}

static void run(const struct report_request *request, struct row_writer *out) {
    size_t ranks = request->trace->definitions->ranks.count;
    struct totals totals = {.request = request,
                            .ticks = memory_new(ranks, sizeof *totals.ticks),
                            .usage = memory_new(ranks, sizeof *totals.usage),
                            .times = memory_new(ranks, sizeof *totals.times),
                            .clusters = memory_new(ranks, sizeof *totals.clusters)};
    request_each_rank(request, request->trace->index, sum_rank, &totals);
    for (uint32_t rank = 0; rank < ranks; rank++) {
        if (!request_counts_rank(request, rank) || is_damaged(request, rank))
            continue;
        for (size_t group = 0; group < GROUP_COUNT; group++)
            totals.times[totals.ranks.count].seconds[group] =
                request_seconds(request, totals.ticks[rank][group]);
        array_push(&totals.ranks, rank);
    }
    unsigned clusters = find_clusters(totals.times, totals.ranks.count, totals.clusters);
    if (request->group_by == GROUP_BY_CLUSTER)
        hand_over_clusters(&totals, clusters, out);
    else
        hand_over_ranks(&totals, out);
    array_free(&totals.ranks);
    free(totals.ticks);
    free(totals.usage);
    free(totals.times);
    free(totals.clusters);
}

static void add_notes(const struct report_request *request, buffer *text) {
    index_array damaged = {0};
    for (uint32_t rank = 0; rank < request->trace->definitions->ranks.count; rank++)
        if (request_holds_rank(request, rank) && is_damaged(request, rank))
            array_push(&damaged, rank);
    if (damaged.count > 0) {
        buffer_format(text, "In no cluster, since events are lost: rank%s ",
                      damaged.count > 1 ? "s" : "");
        format_rank_list(damaged.items, damaged.count, text);
        buffer_add(text, ".\n");
    }
    array_free(&damaged);
}

const struct report ranks_report = {
    .name = "ranks",
    .summary = "Each rank's time by group, with similar ranks clustered",
    .describe = describe,
    .run = run,
    .add_notes = add_notes,
    .groupings = GROUP_BY_BIT(GROUP_BY_RANK) | GROUP_BY_BIT(GROUP_BY_CLUSTER),
    .group_by_for_people = GROUP_BY_CLUSTER,
};
