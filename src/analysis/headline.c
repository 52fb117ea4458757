#include "analysis/headline.h"

#include "index/mpi/mpi_phases.h"
#include "report/lanes.h"

#include <math.h>

/* Start-up hides a run from this share on. */
static const double hiding_startup = 0.25;
/* An odd rank works this share of the time more than the median, and twice as far above it as any
 * other. */
static const double least_odd_excess = 0.05;

/* The time after start-up takes a look at events of each lane. */
enum { MOST_LANES_AFTER_STARTUP = 1024 };

struct working_lane {
    double work;
    double io;
    uint32_t lane;
};

typedef ARRAY(struct working_lane) working_lanes;

struct summing {
    struct headline *headline;
    struct query *query;
    struct range window;
    bool is_whole_run;
    working_lanes ranks; /* The ranks' main threads. */
    working_lanes workers;
    bool is_broken;
};

static struct class_times times_of(const struct summing *summing, uint32_t lane) {
    return summing->is_whole_run ? group_times_at_root(summing->query->index, lane)
                                 : group_times_in_window(summing->query, lane, summing->window);
}

/* Some producers end a healthy run inside MPI_Finalize, or inside calls of their own. */
static bool stops_in_mpi(const struct index *index, uint32_t lane) {
    const struct region *regions = index->definitions->regions.items;
    const struct path *last = paths_get(index->paths, lane_unfinished_path(index, lane));
    for (const struct path *frame = last; frame->depth > 0;
         frame = paths_get(index->paths, frame->parent))
        if (regions[frame->region].mpi.blocking == BLOCKS_IN_FINALIZE)
            return false;
    return last->depth > 0 && regions[last->region].group == GROUP_MPI;
}

static void add_lane(struct summing *summing, uint32_t lane) {
    struct headline *headline = summing->headline;
    const struct index *index = summing->query->index;
    const struct tree *tree = index_tree(index, lane);
    enum lane_kind kind = index->definitions->lanes.items[lane].kind;
    enum lane_end end = lane_end_of(index, lane);
    if (kind == LANE_METRIC || (tree->events == 0 && end != ENDS_MISSING))
        return;
    double length = (double)range_length(summing->window);
    struct class_times times = times_of(summing, lane);
    double work = (double)times.of[GROUP_APPLICATION] / length;
    struct working_lane working = {work, (double)times.of[GROUP_IO] / length, lane};
    headline->has_other_lanes |= kind == LANE_GPU || !is_main_lane(index->definitions, lane);
    if (kind == LANE_GPU) {
        double busy = (double)(times.of[GROUP_KERNEL] + times.of[GROUP_COPY]) / length;
        headline->busiest_stream = fmax(headline->busiest_stream, busy);
    } else if (is_main_lane(index->definitions, lane)) {
        for (size_t group = 0; group < GROUP_COUNT; group++)
            headline->shares[group] += (double)times.of[group] / length;
        double unknown = (double)time_after_lane(index, lane, summing->window) / length;
        headline->unknown[end] += unknown;
        headline->stopped_ranks += end == ENDS_UNFINISHED && stops_in_mpi(index, lane);
        summing->is_broken |= end != ENDS_WELL && unknown > least_odd_excess / 5;
        array_push(&summing->ranks, working);
    } else if (lane_is_in_team(index, lane)) {
        headline->worker_work += work;
        summing->is_broken |= end == ENDS_MISSING;
        array_push(&summing->workers, working);
    }
}

static int compare_least_work_first(const void *left, const void *right) {
    const struct working_lane *a = left;
    const struct working_lane *b = right;
    return a->work != b->work ? COMPARE(a->work, b->work) : COMPARE(b->lane, a->lane);
}

/* Sorts the lanes. */
static void find_odd_lane(working_lanes *lanes, enum group group, struct headline *headline) {
    array_sort(lanes, compare_least_work_first);
    const struct working_lane *busiest = array_last(lanes);
    double median = lanes->items[(lanes->count - 1) / 2].work;
    double excess = busiest->work - median;
    if (excess < least_odd_excess || excess < 2 * (busiest[-1].work - median) ||
        excess <= headline->odd_share - headline->usual_share)
        return;
    headline->odd_lane = busiest->lane;
    headline->odd_group = group;
    headline->odd_share = busiest->work;
    headline->usual_share = median;
}

static void compare_lanes(working_lanes *lanes, struct headline *headline) {
    find_odd_lane(lanes, GROUP_APPLICATION, headline);
    headline->compared = lanes->count;
    headline->least_work = lanes->items[0].work;
    headline->most_work = array_last(lanes)->work;
    array_each(lane, lanes)
        lane->work = lane->io;
    find_odd_lane(lanes, GROUP_IO, headline);
}

/* All ranks leave MPI_Init at about the same time, so the first tells whether to ask the others. */
static ticks end_of_hiding_startup(struct index *index, struct range run,
                                   struct headline *headline) {
    ticks end = end_of_first_init(index);
    headline->has_startup = end > run.begin;
    double least = headline->is_compared ? 0 : hiding_startup;
    if (end <= run.begin || (double)(end - run.begin) < least * (double)range_length(run))
        return run.begin;
    if (index->definitions->lanes.count <= MOST_LANES_AFTER_STARTUP)
        end = find_mpi_phase(index, LAST_EXIT_FROM_INIT).time;
    headline->startup = (double)(end - run.begin) / (double)range_length(run);
    return end;
}

struct headline headline_of(const struct trace *trace, const struct rank_set *ranks,
                            bool is_compared, const cancel_token *cancel) {
    struct index *index = index_unfiltered(trace->index);
    const struct definitions *definitions = trace->definitions;
    struct headline headline = {
        .is_compared = is_compared, .ranks = *ranks, .odd_lane = NONE, .busiest_stream = -1};
    struct range run = trace_range(trace);
    struct summing summing = {.headline = &headline,
                              .window = {end_of_hiding_startup(index, run, &headline), run.end}};
    summing.is_whole_run = summing.window.begin == run.begin;
    if (!summing.is_whole_run && definitions->lanes.count <= MOST_LANES_AFTER_STARTUP) {
        struct mpi_phase last = find_mpi_phase(index, LAST_ENTRY_INTO_FINALIZE);
        summing.window.end =
            last.lane != NONE && last.time > summing.window.begin ? last.time : run.end;
    }
    summing.query = query_open(index, cancel);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        if (rank_set_holds(ranks, rank_of(definitions, lane)) &&
            (summing.is_whole_run || definitions->lanes.count <= MOST_LANES_AFTER_STARTUP))
            add_lane(&summing, lane);
    query_close(summing.query);

    double count = (double)LARGER(summing.ranks.count, 1);
    headline.rank_count = summing.ranks.count;
    for (size_t group = 0; group < GROUP_COUNT; group++)
        headline.shares[group] /= count;
    for (size_t end = 0; end < LANE_ENDS; end++)
        headline.unknown[end] /= count;
    headline.worker_work =
        summing.workers.count ? headline.worker_work / (double)summing.workers.count : -1;
    if (definitions->has_mpi && summing.ranks.count > 1 && !summing.is_broken)
        compare_lanes(&summing.ranks, &headline);
    else if (summing.ranks.count == 1 && summing.workers.count > 2 && !summing.is_broken)
        compare_lanes(&summing.workers, &headline);
    array_free(&summing.workers);
    array_free(&summing.ranks);
    headline.is_made = !cancelled(cancel);
    return headline;
}
