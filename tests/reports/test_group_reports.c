/* Time by group, against the reference: per rank, and over time. */
#include "index/filter/call_mask.h"
#include "index/gpu/thread_copies.h"
#include "index/query/class_times.h"
#include "report/lanes.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_validation.h"
#include "tests/support/traces.h"

#include <math.h>
#include <string.h>

/* The columns of the summary. Those of the ranks end in "_s". */
static const char *const columns[GROUP_COUNT] = {
    "application", "mpi",     "shmem",  "openmp", "pthread", "cuda",  "hip",
    "opencl",      "openacc", "kernel", "copy",   "io",      "tracer"};

/* A picture may move time this many bins away. */
enum { BLUR = 3 };

typedef ticks group_times[GROUP_COUNT];

/* On a stream, all that the device works on is a kernel, and counts before a copy. */
static uint32_t group_on_stream(const struct validation *validation,
                                const struct validation_lane *lane, uint32_t frame) {
    uint32_t group = NONE;
    for (; frame != 0; frame = lane->reference->frames.items[frame].outer) {
        const struct reference_call *call = reference_call_in(lane->reference, frame);
        const char *name = call->name == NONE ? "" : validation->reference->names.items[call->name];
        if (!reference_filter_keeps_call(&validation->filter, lane->reference, call) ||
            strcasestr(name, "idle"))
            continue;
        if (call->name == NONE || strstr(name, "targetdata") || strstr(name, "targetupdate"))
            group = GROUP_COPY;
        else if (validation->group_by_name[call->name] != GROUP_TRACER)
            return GROUP_KERNEL;
        else if (group == NONE)
            group = GROUP_TRACER;
    }
    return group;
}

static bool is_openmp_body(const char *name) {
    static const char *const bodies[] = {"omp parallel",    "omp for",
                                         "omp do",          "omp loop",
                                         "omp task ",       "omp implicit_task",
                                         "omp single",      "omp master",
                                         "omp section",     "sblock",
                                         "OpenMP task",     "OpenMP loop",
                                         "OpenMP parallel", "OpenMP implicit task"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++)
        if (strstr(name, bodies[i]))
            return true;
    return false;
}

/* The group that has a stack's time, or NONE if the lane is idle. */
static uint32_t true_group(const struct validation *validation, const struct validation_lane *lane,
                           uint32_t frame) {
    const struct trace *trace = validation->request.trace;
    uint32_t own = lane_at_location(trace, lane->reference->location.id);
    if (lane->reference->location.is_gpu)
        return group_on_stream(validation, lane, frame);
    bool is_main =
        is_main_lane(trace->definitions, own) && !strstr(trace->definitions->creator, "lo2s");
    bool shows_untraced = !trace->index->call_masks || trace->index->call_masks[own].shows_untraced;
    uint32_t group = lane->frames[frame].group;
    const char *name = validation_name(validation, lane->frames[frame].path);
    if (group == NONE)
        return is_main && shows_untraced && !lane->reference->location.is_metric ? GROUP_APPLICATION
                                                                                 : NONE;
    bool is_of_team = lane_is_in_team(trace->index, own);
    if (strcmp(name, "<idle> (0)") == 0 || (strcmp(name, "Working") == 0 && !is_main && is_of_team))
        return NONE;
    bool is_stub = group == GROUP_KERNEL && trace->definitions->devices.count > 0;
    return is_stub || (group == GROUP_OPENMP && is_openmp_body(name)) ? GROUP_APPLICATION : group;
}

/* By frame. The caller frees them. */
static uint32_t *true_groups(const struct validation *validation,
                             const struct validation_lane *lane) {
    uint32_t *groups = memory_new(lane->reference->frames.count, sizeof *groups);
    for (uint32_t frame = 0; frame < lane->reference->frames.count; frame++)
        groups[frame] = true_group(validation, lane, frame);
    return groups;
}

/* The reference knows no copies that a thread recorded for a stream. check_gpu_agrees holds those.
 */
static ticks thread_copy_time(const struct validation *validation,
                              const struct validation_lane *lane, struct range span) {
    const struct trace *trace = validation->request.trace;
    return overlay_time_in(
        thread_copies_of(trace->index, lane_at_location(trace, lane->reference->location.id)),
        span);
}

static void check_rank(const struct validation *validation, const struct kept_table *table,
                       size_t row, uint32_t rank) {
    group_times times = {0};
    check_equal(table_number(table, row, "rank"), rank);
    array_each(lane, &validation->lanes) {
        if (lane->reference->location.rank != rank)
            continue;
        assert_string_equal(table_text(table, row, "node"), lane->reference->location.node);
        uint32_t *groups = true_groups(validation, lane);
        array_each(stretch, &lane->reference->stretches)
            if (groups[stretch->frame] != NONE)
                times[groups[stretch->frame]] +=
                    range_overlap(stretch->range, validation->selection.window);
        times[GROUP_COPY] += thread_copy_time(validation, lane, validation->selection.window);
        free(groups);
    }
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        char column[32];
        snprintf(column, sizeof column, "%s_s", columns[group]);
        check_equal(table_number(table, row, column), times[group]);
    }
}

static void check_clusters_are_means(const struct validation *validation,
                                     const struct kept_table *ranks) {
    struct kept_table clusters = validation_table(validation, "ranks", GROUP_BY_CLUSTER);
    size_t clustered = 0;
    for (size_t cluster = 0; cluster < clusters.rows; cluster++) {
        size_t members = 0;
        ticks time = 0;
        for (size_t row = 0; row < ranks->rows; row++) {
            if (table_number(ranks, row, "cluster") == cluster + 1) {
                members++;
                time += table_number(ranks, row, "application_s");
            }
        }
        check_equal(table_number(&clusters, cluster, "ranks"), members);
        check(cluster == 0 || members <= table_number(&clusters, cluster - 1, "ranks"));
        table_check_real(&clusters, cluster, "application_s",
                         validation_seconds(validation, time) / (double)members);
        clustered += members;
    }
    size_t whole = 0;
    for (size_t row = 0; row < ranks->rows; row++) {
        const struct rank *process =
            &validation->request.trace->definitions->ranks.items[table_number(ranks, row, "rank")];
        whole += lanes_known_until(index_unfiltered(validation->request.trace->index),
                                   process->first_lane,
                                   process->lane_count) >= validation->selection.window.end;
    }
    check_equal(clustered, whole);
    kept_table_free(&clusters);
}

static void check_ranks(const struct validation *validation) {
    struct kept_table table = validation_table(validation, "ranks", GROUP_BY_NONE);
    size_t row = 0;
    for (uint32_t rank = 0; rank < validation->reference->ranks; rank++)
        if (validation_counts_rank(validation, rank))
            check_rank(validation, &table, row++, rank);
    check_equal(table.rows, row);
    check_clusters_are_means(validation, &table);
    kept_table_free(&table);
}

/* The table's bins, which must tile the window evenly. */
static struct range *read_bins(const struct validation *validation,
                               const struct kept_table *table) {
    struct range window = validation->selection.window;
    ticks zero = validation->reference->range.begin;
    struct range *bins = memory_new(table->rows, sizeof *bins);
    for (size_t bin = 0; bin < table->rows; bin++) {
        bins[bin] = (struct range){zero + table_number(table, bin, "from_s"),
                                   zero + table_number(table, bin, "to_s")};
        check_equal(bins[bin].begin, bin ? bins[bin - 1].end : window.begin);
        check(range_length(bins[bin]) - range_length(window) / table->rows <= 1);
        check(bin + 1 < table->rows || bins[bin].end == window.end);
    }
    return bins;
}

static group_times *sum_bins(const struct validation *validation, const struct range *bins,
                             size_t count) {
    group_times *times = memory_new(count, sizeof *times);
    array_each(lane, &validation->lanes) {
        size_t first = 0;
        uint32_t *groups = true_groups(validation, lane);
        array_each(stretch, &lane->reference->stretches) {
            uint32_t group = groups[stretch->frame];
            while (first < count && bins[first].end <= stretch->range.begin)
                first++;
            for (size_t bin = first;
                 group != NONE && bin < count && bins[bin].begin < stretch->range.end; bin++)
                times[bin][group] += range_overlap(stretch->range, bins[bin]);
        }
        for (size_t bin = 0; lane->reference->location.is_gpu && bin < count; bin++)
            times[bin][GROUP_COPY] += thread_copy_time(validation, lane, bins[bin]);
        free(groups);
    }
    return times;
}

/* The damaged lanes of the real traces have lost all their events. */
static double count_lost_lanes(const struct report_request *request) {
    const struct index *index = index_unfiltered(request->trace->index);
    double lost = 0;
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        check(!index->lanes[lane].damaged || index_tree(index, lane)->events == 0);
        lost += index->lanes[lane].damaged && request_holds_lane(request, lane);
    }
    return lost;
}

static void check_exact_bin(const struct kept_table *table, size_t bin, const ticks *times,
                            double available, double missing) {
    table_check_real(table, bin, "missing", missing);
    double idle = 1 - missing - table_cell(table, bin, "unfinished")->real;
    check(idle > -1e-9);
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        table_check_real(table, bin, columns[group], (double)times[group] / available);
        idle -= (double)times[group] / available;
    }
    check(fabs(table_cell(table, bin, "idle")->real - idle) < 1e-8);
}

/* A picture moves time between nearby bins, and so also over the window's edges. It neither makes
 * nor loses any, so the running sums differ by no more than what is nearby and what may have
 * crossed. */
static void check_blurred(const struct kept_table *table, const struct range *bins,
                          group_times *times, double lanes, bool is_whole) {
    double crossing = is_whole ? 0 : BLUR * (double)range_length(bins[0]) * lanes;
    for (size_t group = 0; group < GROUP_COUNT; group++) {
        double surplus = 0;
        for (size_t bin = 0; bin < table->rows; bin++) {
            double share = table_cell(table, bin, columns[group])->real;
            check(share >= 0 && share <= 1 + 1e-9);
            surplus += share * (double)range_length(bins[bin]) * lanes - (double)times[bin][group];
            double nearby = 0;
            for (size_t other = bin - SMALLER(bin, BLUR);
                 other < SMALLER(table->rows, bin + BLUR + 1); other++)
                nearby += (double)times[other][group];
            check(fabs(surplus) <= 1 + 2 * crossing + (bin + 1 < table->rows ? nearby : 0));
        }
    }
}

static void check_summary(struct validation *validation, bool for_picture) {
    struct report_request request = validation->request;
    request.bins = (uint32_t)rng_scale(&validation->rng, 200);
    request.for_picture = for_picture;
    ticks length = range_length(validation->selection.window);
    double lanes = 0;
    array_each(lane, &validation->lanes)
        lanes += lane->reference->events > 0 && !lane->reference->location.is_metric;
    struct kept_table table = table_keep("summary", &request);
    check_equal(table.rows, lanes > 0 ? SMALLER(request.bins, length) : 0);
    double lost = count_lost_lanes(&request);
    lanes += lost;
    struct range *bins = read_bins(validation, &table);
    group_times *times = sum_bins(validation, bins, table.rows);
    for (size_t bin = 0; !for_picture && bin < table.rows; bin++)
        check_exact_bin(&table, bin, times[bin], (double)range_length(bins[bin]) * lanes,
                        lost / lanes);
    if (for_picture && table.rows > 0)
        check_blurred(&table, bins, times, lanes,
                      length == range_length(validation->reference->range));
    free(times);
    free(bins);
    kept_table_free(&table);
}

/* The `gpu` report follows its streams another way. Its copies may also overlap a kernel. */
static void check_gpu_agrees(const struct validation *validation) {
    struct kept_table table = validation_table(validation, "gpu", GROUP_BY_NONE);
    const struct trace *trace = validation->request.trace;
    struct query *query = query_open(trace->index, NULL);
    for (size_t row = 0; row < table.rows; row++) {
        uint32_t lane = lane_at_location(trace, table_number(&table, row, "lane"));
        struct class_times times = group_times_in_window(query, lane, validation->selection.window);
        check_equal(times.of[GROUP_KERNEL], table_number(&table, row, "kernel_s"));
        if (!trace->index->call_masks && !table_cell(&table, row, "idle_s")->absent)
            check(fabs((double)(times.of[GROUP_KERNEL] + times.of[GROUP_COPY] +
                                table_number(&table, row, "idle_s")) /
                           (double)range_length(request_window_in_trace(&validation->request)) -
                       1) < 0.005);
    }
    query_close(query);
    kept_table_free(&table);
}

static void check_reports(struct validation *validation) {
    check_ranks(validation);
    check_gpu_agrees(validation);
    check_summary(validation, false);
    check_summary(validation, true);
}

int main(void) {
    return validate_main(check_reports);
}
