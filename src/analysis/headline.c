#include "analysis/headline.h"

#include "analysis/lanes.h"
#include "index/landmarks.h"

#include <math.h>

/* Start-up hides a run from this share on. */
static const double hiding_startup = 0.25;
/* An odd rank works this share of the time more than the median, and twice as far above it as any
 * other. */
static const double least_odd_excess = 0.05;

/* The time after start-up takes a look at events of each lane. */
enum { MOST_LANES_AFTER_STARTUP = 1024 };

struct working_rank {
    double work;
    uint32_t rank;
};

struct summing {
    struct headline *headline;
    struct query *query;
    struct range window;
    bool is_whole_run;
    ARRAY(struct working_rank) ranks;
    size_t workers;
    bool is_broken;
};

static struct class_times times_of(const struct summing *summing, uint32_t lane) {
    return summing->is_whole_run ? group_times_at_root(summing->query->index, lane)
                                 : group_times_in_window(summing->query, lane, summing->window);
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
    headline->has_other_lanes |= kind == LANE_GPU || !is_main_lane(index->definitions, lane);
    if (kind == LANE_GPU) {
        double busy = (double)(times.of[GROUP_KERNEL] + times.of[GROUP_COPY]) / length;
        headline->busiest_stream = fmax(headline->busiest_stream, busy);
    } else if (is_main_lane(index->definitions, lane)) {
        for (size_t group = 0; group < GROUP_COUNT; group++)
            headline->shares[group] += (double)times.of[group] / length;
        double unknown = (double)time_after_lane(index, lane, summing->window) / length;
        headline->unknown[end] += unknown;
        summing->is_broken |= end != ENDS_WELL && unknown > least_odd_excess / 5;
        array_push(&summing->ranks, (struct working_rank){work, rank_of(index->definitions, lane)});
    } else if (lane_is_in_team(index, lane)) {
        headline->worker_work += work;
        summing->workers++;
    }
}

static int compare_least_work_first(const void *left, const void *right) {
    const struct working_rank *a = left;
    const struct working_rank *b = right;
    return a->work != b->work ? COMPARE(a->work, b->work) : COMPARE(b->rank, a->rank);
}

static void compare_ranks(struct summing *summing) {
    struct headline *headline = summing->headline;
    array_sort(&summing->ranks, compare_least_work_first);
    const struct working_rank *busiest = array_last(&summing->ranks);
    double median = summing->ranks.items[(summing->ranks.count - 1) / 2].work;
    double excess = busiest->work - median;
    headline->least_work = summing->ranks.items[0].work;
    headline->most_work = busiest->work;
    if (excess >= least_odd_excess && excess >= 2 * (busiest[-1].work - median)) {
        headline->odd_rank = busiest->rank;
        headline->odd_factor = busiest->work / median;
    }
}

/* All ranks leave MPI_Init at about the same time, so the first tells whether to ask the others. */
static ticks end_of_hiding_startup(struct index *index, struct range run,
                                   struct headline *headline) {
    ticks end = end_of_first_init(index);
    if (end <= run.begin || (double)(end - run.begin) < hiding_startup * (double)range_length(run))
        return run.begin;
    if (index->definitions->lanes.count <= MOST_LANES_AFTER_STARTUP)
        end = find_landmark(index, LAST_EXIT_FROM_INIT).time;
    headline->startup = (double)(end - run.begin) / (double)range_length(run);
    return end;
}

struct headline headline_of(const struct trace *trace, const struct rank_set *ranks,
                            const cancel_token *cancel) {
    struct index *index = index_unfiltered(trace->index);
    const struct definitions *definitions = trace->definitions;
    struct headline headline = {.ranks = *ranks, .odd_rank = NONE, .busiest_stream = -1};
    struct range run = trace_range(trace);
    struct summing summing = {.headline = &headline,
                              .window = {end_of_hiding_startup(index, run, &headline), run.end}};
    summing.is_whole_run = summing.window.begin == run.begin;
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
    headline.worker_work = summing.workers ? headline.worker_work / (double)summing.workers : -1;
    if (definitions->has_mpi && summing.ranks.count > 1 && !summing.is_broken)
        compare_ranks(&summing);
    array_free(&summing.ranks);
    headline.is_made = !cancelled(cancel);
    return headline;
}
