/* The summary timeline: the share of the lanes that is in each group, bin by bin. */
#include "analysis/report.h"
#include "index/query/class_times.h"
#include "index/query/spread.h"

#include <stdlib.h>

/* Lanes are summed in this many fixed parts, so that rounding does not depend on the threads. */
enum { JOBS = 16 };

static const char *const column_names[GROUP_COUNT] = {
    [GROUP_APPLICATION] = "application",
    [GROUP_MPI] = "mpi",
    [GROUP_SHMEM] = "shmem",
    [GROUP_OPENMP] = "openmp",
    [GROUP_PTHREAD] = "pthread",
    [GROUP_CUDA] = "cuda",
    [GROUP_HIP] = "hip",
    [GROUP_OPENCL] = "opencl",
    [GROUP_OPENACC] = "openacc",
    [GROUP_KERNEL] = "kernel",
    [GROUP_COPY] = "copy",
    [GROUP_IO] = "io",
    [GROUP_TRACER] = "tracer",
};

struct summing {
    const struct report_request *request;
    struct bins bins;
    index_array lanes;
    size_t lost_lanes;  /* Lanes that lost all events, and are not in `lanes`. */
    index_array broken; /* The lanes that are damaged, or end inside a call. */
    group_ticks *times; /* Job after job, by bin. */
};

static void describe(const struct report_request *request, struct table_schema *schema) {
    (void)request;
    schema_add(schema, "from_s", CELL_INSTANT);
    schema_add(schema, "to_s", CELL_INSTANT);
    for (unsigned group = 0; group < GROUP_COUNT; group++)
        schema_add_group(schema, column_names[group], CELL_RATIO, group);
    schema_add(schema, "idle", CELL_RATIO)->optional = true;
    schema_add(schema, "missing", CELL_RATIO)->optional = true;
    schema_add(schema, "unfinished", CELL_RATIO)->optional = true;
    schema->if_empty = "No lane in this selection has calls.";
}

static void sum_lanes(void *context, size_t job, struct query *query) {
    const struct summing *summing = context;
    ticks blur = summing->request->for_picture ? picture_blur(&summing->bins) : 0;
    for (size_t i = job; i < summing->lanes.count; i += JOBS)
        groups_over_bins(query, summing->lanes.items[i], &summing->bins, blur,
                         summing->times + job * summing->bins.count);
}

static void find_broken_lanes(struct summing *summing) {
    const struct index *index = summing->request->trace->index;
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        if (lane_end_of(index, lane) == ENDS_WELL || !request_holds_lane(summing->request, lane) ||
            index->definitions->lanes.items[lane].kind == LANE_METRIC)
            continue;
        summing->lost_lanes += index_tree(index, lane)->events == 0;
        array_push(&summing->broken, lane);
    }
}

static void hand_over(const struct summing *summing, uint32_t bin, struct row_writer *out) {
    struct range span = bins_range(&summing->bins, bin);
    double available =
        (double)range_length(span) * (double)(summing->lanes.count + summing->lost_lanes);
    const struct index *index = summing->request->trace->index;
    double unknown[LANE_ENDS] = {0};
    array_each(lane, &summing->broken)
        unknown[lane_end_of(index, *lane)] +=
            (double)time_after_lane(index, *lane, span) / available;
    double idle = 1 - unknown[ENDS_MISSING] - unknown[ENDS_UNFINISHED];
    row_start(out, (struct target){.kind = TARGET_SPAN, .span = span});
    row_instant(out, span.begin);
    row_instant(out, span.end);
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        double time = 0;
        for (size_t job = 0; job < JOBS; job++)
            time += summing->times[job * summing->bins.count + bin][group];
        idle -= row_real(out, time / available)->real;
    }
    row_real(out, idle > 1e-9 ? idle : 0);
    row_real(out, unknown[ENDS_MISSING]);
    row_real(out, unknown[ENDS_UNFINISHED]);
    row_end(out);
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    struct summing summing = {
        .request = request,
        .bins = bins_of(request->selection->window, request->bins ? request->bins : DEFAULT_BINS),
        .lanes = request_lanes(request)};
    summing.times = memory_new(JOBS * summing.bins.count, sizeof *summing.times);
    queries_run(trace->index, trace->threads, JOBS, sum_lanes, &summing, request->cancel);
    find_broken_lanes(&summing);
    for (uint32_t bin = 0; summing.lanes.count > 0 && bin < summing.bins.count; bin++)
        if (row_offer(out))
            hand_over(&summing, bin, out);
    array_free(&summing.lanes);
    array_free(&summing.broken);
    free(summing.times);
}

const struct report summary_report = {
    .name = "summary",
    .summary = "The share of the lanes in each group, over time",
    .describe = describe,
    .run = run,
    .takes_bins = true,
};
