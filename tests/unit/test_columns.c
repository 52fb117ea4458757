/* What the columns of a row show, against brute force and on known patterns. */
#include "index/query/columns.h"
#include "report/lanes.h"
#include "tests/support/check.h"
#include "tests/support/reference/brute_force.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

#include <math.h>

enum { TRIES = 200, MOST_COLUMNS = 300, OWN_CLASSES = 5, NARROWEST = 3 };

struct true_column {
    ticks times[MOST_CLASSES];
};

static size_t exact_rows;

static uint32_t pick_depth(struct brute_force *brute_force) {
    return rng_percent(&brute_force->rng, 50) ? INNERMOST
                                              : (uint32_t)rng_scale(&brute_force->rng, 6);
}

/* Then time may be shared pro rata. */
static bool has_short_leaf(const struct tree *tree, const struct bins *bins) {
    for (const struct leaf *leaf = tree->leaves.items; leaf < array_last(&tree->leaves); leaf++)
        if (leaf[1].start >= bins->window.begin && leaf->start < bins->window.end &&
            leaf[1].start - leaf->start <= bins_width(bins))
            return true;
    return false;
}

/* The groups, or classes that no mix knows. Of the brute-force model's regions, those on its stream
 * are all kernels or copies, and the others the application's. */
static struct classes pick_classes(struct brute_force *brute_force) {
    struct classes classes = classes_by_group(brute_force->trace->definitions);
    classes.are_groups = rng_percent(&brute_force->rng, 50);
    for (uint32_t region = 0;
         !classes.are_groups && region < brute_force->trace->definitions->regions.count; region++)
        classes.on_thread[region] = (uint8_t)(FIRST_OWN_CLASS + region % OWN_CLASSES);
    return classes;
}

static unsigned true_class(const struct brute_force *brute_force, const struct classes *classes,
                           uint32_t style, uint32_t frame, uint32_t depth) {
    const struct brute_force_lane *lane = &brute_force->lanes[style];
    const struct brute_force_call *call = brute_force_call_in(lane, frame, depth);
    if (!call)
        return depth == INNERMOST && is_main_lane(brute_force->trace->definitions, style)
                   ? GROUP_APPLICATION
                   : CLASS_IDLE;
    if (style != BRUTE_FORCE_GPU)
        return classes->on_thread[call->region];
    bool has_kernel = !region_is_copy(call->region);
    for (; depth == INNERMOST && frame != 0; frame = lane->frames.items[frame].parent)
        has_kernel |= !region_is_copy(brute_force_call_in(lane, frame, INNERMOST)->region);
    return has_kernel ? GROUP_KERNEL : GROUP_COPY;
}

static void add_true_lane(const struct brute_force *brute_force, const struct classes *classes,
                          uint32_t style, uint32_t depth, const struct bins *bins,
                          struct true_column *columns) {
    array_each(step, &brute_force->lanes[style].steps) {
        if (range_overlap(step->stretch, bins->window) == 0)
            continue;
        unsigned class_id = true_class(brute_force, classes, style, step->frame, depth);
        for (uint32_t column = bins_find(bins, step->stretch.begin);
             column <= bins_find(bins, step->stretch.end); column++)
            columns[column].times[class_id] +=
                range_overlap(step->stretch, bins_range(bins, column));
    }
}

static double share_in(const struct columns *columns, unsigned class_id, uint32_t column) {
    return columns_shares(columns, class_id) ? columns_shares(columns, class_id)[column] : 0;
}

static void compare_row(struct brute_force *brute_force, const struct bins *bins,
                        uint32_t first_lane, uint32_t end_lane) {
    for (uint32_t lane = first_lane; lane < end_lane; lane++)
        if (has_short_leaf(index_tree(brute_force->trace->index, lane), bins))
            return;
    uint32_t depth = pick_depth(brute_force);
    struct classes classes = pick_classes(brute_force);
    struct sampler *sampler = sampler_new(&classes, *bins, NONE);
    struct true_column *truth = memory_new(bins->count, sizeof *truth);
    for (uint32_t lane = first_lane; lane < end_lane; lane++) {
        sampler_add(sampler, brute_force->query, lane, depth);
        add_true_lane(brute_force, &classes, lane, depth, bins, truth);
    }
    struct columns columns = sampler_finish(sampler);
    for (uint32_t i = 0; i < bins->count; i++) {
        double available = (double)range_length(bins_range(bins, i)) * (end_lane - first_lane);
        for (unsigned class_id = 0; class_id < MOST_CLASSES; class_id++)
            check(class_id == CLASS_IDLE ||
                  fabs(share_in(&columns, class_id, i) -
                       (double)truth[i].times[class_id] / available) < 1e-6);
    }
    columns_free(&columns);
    sampler_free(sampler);
    classes_free(&classes);
    free(truth);
    exact_rows++;
}

static struct bins pick_bins(struct brute_force *brute_force, uint32_t lane) {
    struct range window = brute_force_pick_window(brute_force, lane);
    return bins_of(window, (uint32_t)rng_scale(&brute_force->rng, MOST_COLUMNS));
}

static void compare_rows(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t lane = i % BRUTE_FORCE_LANES;
        struct bins bins = pick_bins(brute_force, lane);
        compare_row(brute_force, &bins, lane, lane + 1);
        compare_row(brute_force, &bins, 0, lane + 1);
    }
}

TEST(columns_are_exact_where_leaves_are_decoded) {
    for_each_brute_force(compare_rows);
    check(exact_rows > 500);
}

/* Sharing a part pro rata moves time between columns, but not between classes. */
static void compare_sums(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < 5 * BRUTE_FORCE_LANES; i++) {
        uint32_t depth = pick_depth(brute_force);
        struct classes classes = pick_classes(brute_force);
        struct bins bins = bins_of(trace_range(brute_force->trace),
                                   (uint32_t)rng_scale(&brute_force->rng, MOST_COLUMNS));
        struct sampler *sampler = sampler_new(&classes, bins, NONE);
        sampler_add(sampler, brute_force->query, i % BRUTE_FORCE_LANES, depth);
        struct columns columns = sampler_finish(sampler);
        struct true_column truth = {{0}};
        add_true_lane(brute_force, &classes, i % BRUTE_FORCE_LANES, depth,
                      &(struct bins){bins.window, 1}, &truth);
        for (unsigned class_id = 0; class_id < MOST_CLASSES; class_id++) {
            double drawn = 0;
            for (uint32_t column = 0; column < bins.count; column++)
                drawn += share_in(&columns, class_id, column) *
                         (double)range_length(bins_range(&bins, column));
            if (class_id == CLASS_IDLE)
                continue;
            check(fabs(drawn - (double)truth.times[class_id]) <=
                  (double)range_length(bins.window) / WHOLE_SHARE);
            check_equal(drawn > 0, truth.times[class_id] > 0);
        }
        columns_free(&columns);
        sampler_free(sampler);
        classes_free(&classes);
    }
}

TEST(mixes_keep_each_class_its_time) {
    for_each_brute_force(compare_sums);
}

static size_t wide_calls;

/* From the step that holds `time`, for as long as the row shows the same call. */
static struct range true_stretch(const struct brute_force_lane *lane, uint32_t depth, ticks time,
                                 const struct brute_force_call **call) {
    const struct brute_force_step *first = lane->steps.items;
    while (first->stretch.end <= time)
        first++;
    *call = brute_force_call_in(lane, first->frame, depth);
    const struct brute_force_step *last = first;
    while (first > lane->steps.items && brute_force_call_in(lane, first[-1].frame, depth) == *call)
        first--;
    while (last < array_last(&lane->steps) &&
           brute_force_call_in(lane, last[1].frame, depth) == *call)
        last++;
    return (struct range){first->stretch.begin, last->stretch.end};
}

/* Each that is drawn as itself is one call, and reaches at most into one column on either side. */
static void compare_stretches(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES / 4; i++) {
        uint32_t style = i % 2 ? BRUTE_FORCE_FLAT : BRUTE_FORCE_DEEP;
        uint32_t depth = pick_depth(brute_force);
        struct bins bins = pick_bins(brute_force, style);
        struct sampler *sampler = sampler_new(&brute_force->trace->index->groups, bins, NARROWEST);
        sampler_add(sampler, brute_force->query, style, depth);
        struct columns columns = sampler_finish(sampler);
        array_each(stretch, &columns.stretches) {
            check(stretch == columns.stretches.items || stretch[-1].end <= stretch->first);
            if (stretch->region == NONE || stretch->end - stretch->first < NARROWEST)
                continue;
            const struct brute_force_call *call;
            struct range span = true_stretch(&brute_force->lanes[style], depth,
                                             bins_edge(&bins, stretch->first + 1), &call);
            check(call && call->region == stretch->region);
            check(span.end >= bins_edge(&bins, stretch->end - 1));
            wide_calls++;
        }
        columns_free(&columns);
        sampler_free(sampler);
    }
}

TEST(only_single_calls_are_drawn_as_themselves) {
    for_each_brute_force(compare_stretches);
    check(wide_calls > 200);
}

enum { PERIOD = 100, PERIODS = 30000 };

/* "compute" has most time in the first half, and "MPI_Wait" in the second. */
static struct trace *load_two_phases(void) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 0, "main");
    for (ticks i = 0; i < PERIODS; i++) {
        ticks middle = i * PERIOD + (i < PERIODS / 2 ? 55 : 35);
        trace_writer_call(writer, 0, i * PERIOD, middle, "compute");
        trace_writer_call(writer, 0, middle, i * PERIOD + 90, "MPI_Wait");
    }
    trace_writer_leave(writer, 0, PERIOD * PERIODS, "main");
    return trace_writer_load(writer);
}

TEST(a_periodic_program_shows_its_shares_without_stripes) {
    struct trace *trace = load_two_phases();
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t count = 10; count <= MOST_COLUMNS; count += 2) {
        struct sampler *sampler = sampler_new(
            &trace->index->groups, bins_of((struct range){0, PERIOD * PERIODS}, count), NARROWEST);
        for (uint32_t depth = INNERMOST; depth <= 2; depth++) {
            check_context("%u columns at depth %u", count, depth);
            sampler_add(sampler, query, 0, depth);
            struct columns columns = sampler_finish(sampler);
            check_equal(columns.stretches.count, depth == 1);
            /* The change of phase may blur. */
            for (uint32_t i = 0; depth != 1 && i < count; i++)
                check((i + 4 >= count / 2 && i < count / 2 + 4) ||
                      fabs(share_in(&columns, GROUP_MPI, i) - (i < count / 2 ? 0.35 : 0.55)) <
                          0.01);
            columns_free(&columns);
        }
        sampler_free(sampler);
    }
    query_close(query);
    trace_close(trace);
}

/* Many leaves of other records must not cut it to pieces. */
TEST(a_call_with_many_events_is_still_one_call) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_enter(writer, 0, 0, "MPI_Alltoall");
    for (ticks time = 1; time < 100000; time++)
        trace_writer_send(writer, 0, time, 1, 0, 8);
    trace_writer_leave(writer, 0, 100000, "MPI_Alltoall");
    struct trace *trace = trace_writer_load(writer);
    struct query *query = query_open(trace->index, NULL);
    struct sampler *sampler =
        sampler_new(&trace->index->groups, bins_of(trace_range(trace), 50), NARROWEST);
    sampler_add(sampler, query, 0, INNERMOST);
    struct columns columns = sampler_finish(sampler);
    check_equal(columns.stretches.count, 1);
    check_equal(columns.stretches.items[0].region, region_named(trace, "MPI_Alltoall"));
    check(columns.stretches.items[0].end - columns.stretches.items[0].first >= 48);
    columns_free(&columns);
    sampler_free(sampler);
    query_close(query);
    trace_close(trace);
}

static void mark(const struct bins *bins, struct range range, bool *hits) {
    if (range_overlap(range, bins->window) == 0)
        return;
    for (uint32_t i = bins_find(bins, range.begin); i <= bins_find(bins, range.end - 1); i++)
        hits[i] = true;
}

static void mark_true_hits(const struct brute_force_lane *lane, uint32_t depth,
                           const struct bins *bins, const bool *holds, bool *hits) {
    array_each(call, &lane->calls) {
        if (!holds[call->region] || (depth != INNERMOST && brute_force_depth(lane, call) != depth))
            continue;
        mark(bins, (struct range){call->span.begin, call->span.begin + 1}, hits);
    }
    for (size_t i = 0; i < lane->steps.count; i++) {
        const struct brute_force_call *call =
            brute_force_call_in(lane, lane->steps.items[i].frame, depth);
        if (call && holds[call->region])
            mark(bins, lane->steps.items[i].stretch, hits);
    }
}

static void compare_hits(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t lane = i % BRUTE_FORCE_LANES;
        uint32_t depth = pick_depth(brute_force);
        struct bins bins = pick_bins(brute_force, lane);
        struct region_set regions = brute_force_pick_regions(brute_force);
        bool marked[MOST_COLUMNS] = {0};
        bool hits[MOST_COLUMNS] = {0};
        columns_mark_hits(brute_force->query, lane, depth, &bins, &regions, marked);
        mark_true_hits(&brute_force->lanes[lane], depth, &bins, regions.holds, hits);
        for (uint32_t column = 0; column < bins.count; column++)
            check_equal(marked[column], hits[column]);
    }
}

TEST(hits_are_marked_in_exactly_their_columns) {
    for_each_brute_force(compare_hits);
}

TEST(bins_tile_their_window) {
    struct rng rng = {1};
    check_context("seed 1");
    for (int i = 0; i < 1000; i++) {
        ticks begin = rng_scale(&rng, UINT64_MAX / 2);
        struct range window = {begin, begin + rng_scale(&rng, UINT64_MAX / 2)};
        struct bins bins = bins_of(window, (uint32_t)rng_scale(&rng, MOST_COLUMNS));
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
        cmocka_unit_test(mixes_keep_each_class_its_time),
        cmocka_unit_test(only_single_calls_are_drawn_as_themselves),
        cmocka_unit_test(a_call_with_many_events_is_still_one_call),
        cmocka_unit_test(a_periodic_program_shows_its_shares_without_stripes),
        cmocka_unit_test(hits_are_marked_in_exactly_their_columns),
        cmocka_unit_test(bins_tile_their_window),
    };
    return cmocka_run_group_tests(tests, NULL, brute_forces_free);
}
