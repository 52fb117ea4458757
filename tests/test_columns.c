/* What the columns of a row show, against brute force and on known patterns. */
#include "index/columns.h"
#include "tests/support/check.h"
#include "tests/support/scribe.h"
#include "tests/support/traces.h"
#include "tests/support/twin.h"

#include <math.h>

enum { TRIES = 200, MOST_COLUMNS = 300 };

struct true_column {
    ticks times[TWIN_REGIONS];
    bool begins[TWIN_REGIONS];
};

static size_t exact_rows;

static uint32_t pick_depth(struct twin *twin) {
    return dice_percent(&twin->dice, 50) ? INNERMOST : (uint32_t)dice_scale(&twin->dice, 6);
}

static bool has_short_leaf(const struct tree *tree, const struct bins *bins) {
    for (const struct leaf *leaf = tree->leaves.items; leaf < array_last(&tree->leaves); leaf++)
        if (leaf[1].start >= bins->window.begin && leaf->start < bins->window.end &&
            leaf[1].start - leaf->start <= bins_width(bins))
            return true;
    return false;
}

static void add_true_lane(const struct twin_lane *lane, uint32_t depth, const struct bins *bins,
                          struct true_column *columns) {
    for (size_t i = 0; i < lane->steps.count; i++) {
        struct range stretch = lane->steps.items[i].stretch;
        if (stretch.end < bins->window.begin || stretch.begin >= bins->window.end)
            continue;
        const struct twin_call *call = twin_call_in(lane, lane->steps.items[i].frame, depth);
        if (!call)
            continue;
        uint32_t first = bins_find(bins, stretch.begin);
        if (call->enter == i && range_holds(bins->window, stretch.begin))
            columns[first].begins[call->region] = true;
        for (uint32_t column = first; column <= bins_find(bins, stretch.end); column++)
            columns[column].times[call->region] += range_overlap(stretch, bins_range(bins, column));
    }
}

static void check_column(const struct column *column, const struct true_column *truth, ticks width,
                         uint32_t lanes) {
    uint32_t best = 0;
    ticks busy = 0;
    for (uint32_t region = 0; region < TWIN_REGIONS; region++) {
        busy += truth->times[region];
        best = truth->times[region] > truth->times[best] ? region : best;
    }
    check_equal(column->region, busy ? best : NONE);
    check(fabs(column->busy - (double)busy / (double)(width * lanes)) < 1e-6);
    check_equal(column->call_begins, busy && lanes == 1 && truth->begins[best]);
}

static void compare_row(struct twin *twin, struct sampler *sampler, const struct bins *bins,
                        uint32_t first_lane, uint32_t end_lane) {
    for (uint32_t lane = first_lane; lane < end_lane; lane++)
        if (has_short_leaf(index_tree(twin->trace->index, lane), bins))
            return;
    uint32_t depth = pick_depth(twin);
    struct true_column *truth = memory_new(bins->count, sizeof *truth);
    for (uint32_t lane = first_lane; lane < end_lane; lane++) {
        sampler_add(sampler, twin->query, lane, depth);
        add_true_lane(&twin->lanes[lane], depth, bins, truth);
    }
    struct column columns[MOST_COLUMNS];
    sampler_finish(sampler, columns);
    for (uint32_t i = 0; i < bins->count; i++)
        check_column(&columns[i], &truth[i], range_length(bins_range(bins, i)),
                     end_lane - first_lane);
    free(truth);
    exact_rows++;
}

static struct bins pick_bins(struct twin *twin, uint32_t lane) {
    struct range window = twin_pick_window(twin, lane);
    return bins_of(window, (uint32_t)dice_scale(&twin->dice, MOST_COLUMNS));
}

static void compare_rows(struct twin *twin) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t lane = i % TWIN_LANES;
        struct bins bins = pick_bins(twin, lane);
        struct sampler *sampler = sampler_new(twin->trace->definitions, bins);
        compare_row(twin, sampler, &bins, lane, lane + 1);
        compare_row(twin, sampler, &bins, 0, lane + 1);
        sampler_free(sampler);
    }
}

TEST(columns_are_exact_where_leaves_are_decoded) {
    for_each_twin(compare_rows);
    check(exact_rows > 500);
}

/* Sharing a summary pro rata moves time between columns, but loses none. */
static void compare_busy_time(struct twin *twin) {
    for (uint32_t i = 0; i < 5 * TWIN_LANES; i++) {
        const struct twin_lane *lane = &twin->lanes[i % TWIN_LANES];
        uint32_t depth = pick_depth(twin);
        struct bins bins =
            bins_of(trace_range(twin->trace), (uint32_t)dice_scale(&twin->dice, MOST_COLUMNS));
        struct sampler *sampler = sampler_new(twin->trace->definitions, bins);
        struct column columns[MOST_COLUMNS];
        sampler_add(sampler, twin->query, i % TWIN_LANES, depth);
        sampler_finish(sampler, columns);
        sampler_free(sampler);
        double difference = 0;
        for (uint32_t column = 0; column < bins.count; column++) {
            check_equal(columns[column].busy > 0, columns[column].region != NONE);
            difference += columns[column].busy * (double)range_length(bins_range(&bins, column));
        }
        array_each(step, &lane->steps)
            if (twin_call_in(lane, step->frame, depth))
                difference -= (double)range_length(step->stretch);
        check(fabs(difference) <= 1e-4 * (double)range_length(bins.window));
    }
}

TEST(summaries_keep_the_busy_time) {
    for_each_twin(compare_busy_time);
}

/* So many that the sampler has to merge its shares on the way. */
static void compare_many_equal_lanes(struct twin *twin) {
    enum { COPIES = 1024, MOST_STEPS = 2000 };
    if (twin->lanes[TWIN_DEEP].steps.count > MOST_STEPS)
        return;
    struct bins bins = bins_of(trace_range(twin->trace), MOST_COLUMNS);
    struct sampler *sampler = sampler_new(twin->trace->definitions, bins);
    struct column one[MOST_COLUMNS];
    struct column many[MOST_COLUMNS];
    for (uint32_t copy = 0; copy <= COPIES; copy++) {
        for (uint32_t lane = 0; lane < TWIN_LANES; lane++)
            sampler_add(sampler, twin->query, lane, 1);
        if (copy == 0 || copy == COPIES)
            sampler_finish(sampler, copy ? many : one);
    }
    sampler_free(sampler);
    for (uint32_t i = 0; i < bins.count; i++) {
        check_equal(many[i].region, one[i].region);
        check(fabsf(many[i].busy - one[i].busy) < 1e-6);
    }
}

TEST(many_equal_lanes_merge_into_the_same_row) {
    for_each_twin(compare_many_equal_lanes);
}

enum { PERIOD = 100, PERIODS = 30000 };

/* "compute" has most time in the first half, and "MPI_Wait" in the second. */
static struct trace *load_two_phases(void) {
    struct scribe *scribe = scribe_new(1);
    scribe_enter(scribe, 0, 0, "main");
    for (ticks i = 0; i < PERIODS; i++) {
        ticks middle = i * PERIOD + (i < PERIODS / 2 ? 55 : 35);
        scribe_call(scribe, 0, i * PERIOD, middle, "compute");
        scribe_call(scribe, 0, middle, i * PERIOD + 90, "MPI_Wait");
    }
    scribe_leave(scribe, 0, PERIOD * PERIODS, "main");
    return scribe_load(scribe);
}

TEST(a_periodic_program_shows_its_dominant_region_without_stripes) {
    struct trace *trace = load_two_phases();
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t count = 10; count <= MOST_COLUMNS; count += 2) {
        struct sampler *sampler =
            sampler_new(trace->definitions, bins_of((struct range){0, PERIOD * PERIODS}, count));
        for (uint32_t depth = INNERMOST; depth <= 2; depth++) {
            check_context("%u columns at depth %u", count, depth);
            struct column columns[MOST_COLUMNS];
            sampler_add(sampler, query, 0, depth);
            sampler_finish(sampler, columns);
            for (uint32_t i = 0; i < count; i++) {
                const char *name = depth == 1 ? "main" : i < count / 2 ? "compute" : "MPI_Wait";
                check_equal(columns[i].region, region_named(trace, name));
                check(fabs(columns[i].busy - (depth == 2 ? 0.9 : 1)) < 0.01);
            }
        }
        sampler_free(sampler);
    }
    query_close(query);
    trace_close(trace);
}

static void mark(const struct bins *bins, struct range range, bool *hits) {
    if (range_overlap(range, bins->window) == 0)
        return;
    for (uint32_t i = bins_find(bins, range.begin); i <= bins_find(bins, range.end - 1); i++)
        hits[i] = true;
}

static void mark_true_hits(const struct twin_lane *lane, uint32_t depth, const struct bins *bins,
                           const bool *holds, bool *hits) {
    array_each(call, &lane->calls) {
        if (!holds[call->region] || (depth != INNERMOST && twin_depth(lane, call) != depth))
            continue;
        mark(bins, (struct range){call->span.begin, call->span.begin + 1}, hits);
        if (depth == INNERMOST)
            mark(bins, call->span, hits);
    }
    for (size_t i = 0; depth != INNERMOST && i < lane->steps.count; i++) {
        const struct twin_call *call = twin_call_in(lane, lane->steps.items[i].frame, depth);
        if (call && holds[call->region])
            mark(bins, lane->steps.items[i].stretch, hits);
    }
}

static void compare_hits(struct twin *twin) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t lane = i % TWIN_LANES;
        uint32_t depth = pick_depth(twin);
        struct bins bins = pick_bins(twin, lane);
        struct region_set regions = twin_pick_regions(twin);
        struct column columns[MOST_COLUMNS] = {0};
        bool hits[MOST_COLUMNS] = {0};
        columns_mark_hits(twin->query, lane, depth, &bins, &regions, columns);
        mark_true_hits(&twin->lanes[lane], depth, &bins, regions.holds, hits);
        for (uint32_t column = 0; column < bins.count; column++)
            check_equal(columns[column].hit, hits[column]);
    }
}

TEST(hits_are_marked_in_exactly_their_columns) {
    for_each_twin(compare_hits);
}

TEST(bins_tile_their_window) {
    struct dice dice = {1};
    check_context("seed 1");
    for (int i = 0; i < 1000; i++) {
        ticks begin = dice_scale(&dice, UINT64_MAX / 2);
        struct range window = {begin, begin + dice_scale(&dice, UINT64_MAX / 2)};
        struct bins bins = bins_of(window, (uint32_t)dice_scale(&dice, MOST_COLUMNS));
        check_equal(bins_edge(&bins, 0), window.begin);
        check_equal(bins_edge(&bins, bins.count), window.end);
        for (uint32_t bin = 0; bin < bins.count; bin++) {
            struct range range = bins_range(&bins, bin);
            check(range_length(range) - bins_width(&bins) <= 1);
            check_equal(bins_find(&bins, range.begin), bin);
            check_equal(bins_find(&bins, range.end - 1), bin);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(columns_are_exact_where_leaves_are_decoded),
        cmocka_unit_test(summaries_keep_the_busy_time),
        cmocka_unit_test(many_equal_lanes_merge_into_the_same_row),
        cmocka_unit_test(a_periodic_program_shows_its_dominant_region_without_stripes),
        cmocka_unit_test(hits_are_marked_in_exactly_their_columns),
        cmocka_unit_test(bins_tile_their_window),
    };
    return cmocka_run_group_tests(tests, NULL, twins_free);
}
