/* Totals and single calls, each against brute force. */
#include "index/query/totals.h"
#include "tests/support/check.h"
#include "tests/support/reference/brute_force.h"
#include "tests/support/traces.h"

enum { TRIES = 240 };

static uint32_t tallest;
static size_t nodes_with_totals;
static size_t nodes_without_totals;

static void measure_trees(struct brute_force *brute_force) {
    for (uint32_t lane = 0; lane < BRUTE_FORCE_LANES; lane++) {
        const struct tree *tree = index_tree(brute_force->trace->index, lane);
        check_equal(tree->events + 1, brute_force->lanes[lane].steps.count);
        tallest = LARGER(tallest, tree->height);
        for (uint32_t level = 0; level < tree->height; level++)
            array_each(node, &tree->levels[level])
                ++*(node->total_count ? &nodes_with_totals : &nodes_without_totals);
    }
}

TEST(the_random_traces_reach_every_kind_of_node) {
    for_each_brute_force(measure_trees);
    check_equal(tallest, 3);
    check(nodes_with_totals > 10 && nodes_without_totals > 10);
}

static bool is_unfinished(const struct brute_force_lane *lane,
                          const struct brute_force_call *call) {
    return call->leave + 1 == lane->steps.count;
}

static void compare_anomalies(struct brute_force *brute_force) {
    uint64_t wanted[ANOMALY_KINDS] = {0};
    for (const struct brute_force_lane *lane = brute_force->lanes;
         lane < brute_force->lanes + BRUTE_FORCE_LANES; lane++) {
        wanted[ANOMALY_STRAY_LEAVE] += lane->stray_leaves;
        wanted[ANOMALY_MISSING_LEAVE] += lane->missing_leaves;
        if (lane == &brute_force->lanes[BRUTE_FORCE_SAMPLED] && lane->open_contexts == 0)
            continue;
        array_each(call, &lane->calls)
            wanted[ANOMALY_UNFINISHED_CALL] += is_unfinished(lane, call);
    }
    for (enum anomaly_kind kind = 0; kind < ANOMALY_KINDS; kind++)
        check_equal(anomaly_count(brute_force->trace, kind), wanted[kind]);
}

TEST(anomalies_are_counted) {
    for_each_brute_force(compare_anomalies);
}

static void compare_totals_in(struct brute_force *brute_force, uint32_t index,
                              struct range window) {
    const struct brute_force_lane *lane = &brute_force->lanes[index];
    struct path_totals *left = &brute_force->query->totals;
    path_totals_clear(left);
    totals_in_window(brute_force->query, index, window, left);
    array_each(step, &lane->steps)
        if (range_overlap(step->stretch, window) > 0)
            path_totals_at(left, lane->frames.items[step->frame].path)->time -=
                range_overlap(step->stretch, window);
    array_each(call, &lane->calls)
        if (brute_force_overlaps(call, window))
            path_totals_at(left, lane->frames.items[call->frame].path)->calls--;

    /* On a GPU stream a call's path changes as others end, so only its region is sure. */
    uint64_t calls_left[BRUTE_FORCE_REGIONS] = {0};
    array_each(total, &left->totals) {
        check_equal(total->time, 0);
        if (index == BRUTE_FORCE_GPU && total->path != PATH_ROOT)
            calls_left[paths_get(brute_force->trace->index->paths, total->path)->region] +=
                total->calls;
        else
            check_equal(total->calls, 0);
    }
    for (size_t region = 0; region < BRUTE_FORCE_REGIONS; region++)
        check_equal(calls_left[region], 0);
}

static void compare_totals(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++)
        compare_totals_in(brute_force, i % BRUTE_FORCE_LANES,
                          i < BRUTE_FORCE_LANES
                              ? ALL_TIME
                              : brute_force_pick_window(brute_force, i % BRUTE_FORCE_LANES));
}

TEST(totals_are_exact_in_any_window) {
    for_each_brute_force(compare_totals);
}

static void check_call(const struct brute_force *brute_force, uint32_t index, bool found,
                       const struct call *call, const struct brute_force_call *wanted) {
    const struct brute_force_lane *lane = &brute_force->lanes[index];
    check_equal(found, wanted != NULL);
    if (!wanted)
        return;
    check_equal(call->span.begin, wanted->span.begin);
    check_equal(call->span.end, wanted->span.end);
    check_equal(call->enter, lane->steps.items[wanted->enter].position);
    check_equal(call->leave, lane->steps.items[wanted->leave].position);
    check_equal(call->depth, brute_force_depth(lane, wanted));
    check_equal(call->path, lane->frames.items[wanted->frame].path);
    bool ends_sampled =
        lane == &brute_force->lanes[BRUTE_FORCE_SAMPLED] && lane->open_contexts == 0;
    check_equal(call->unfinished, is_unfinished(lane, wanted) && !ends_sampled);
}

static uint32_t pick_depth(struct brute_force *brute_force) {
    return rng_percent(&brute_force->rng, 30) ? INNERMOST
                                              : (uint32_t)rng_scale(&brute_force->rng, 20);
}

static void compare_open_calls(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t index = i % BRUTE_FORCE_LANES;
        const struct brute_force_lane *lane = &brute_force->lanes[index];
        uint32_t depth = pick_depth(brute_force);
        const struct brute_force_step *step =
            &lane->steps.items[rng_below(&brute_force->rng, lane->steps.count)];
        struct call call;
        bool found = call_after_step(brute_force->query, index, step->position, depth, &call);
        check_call(brute_force, index, found, &call, brute_force_call_in(lane, step->frame, depth));

        ticks time = brute_force_pick_time(brute_force, index);
        uint32_t frame = 0;
        array_each(earlier, &lane->steps)
            frame = earlier->stretch.begin <= time ? earlier->frame : frame;
        found = call_at(brute_force->query, index, time, depth, &call);
        check_call(brute_force, index, found, &call, brute_force_call_in(lane, frame, depth));
    }
}

TEST(the_call_open_at_a_time_or_step_is_found) {
    for_each_brute_force(compare_open_calls);
}

static const struct brute_force_call *nearest_call(const struct brute_force_lane *lane,
                                                   size_t start, enum direction direction,
                                                   struct call_filter filter) {
    const struct brute_force_call *nearest = NULL;
    array_each(call, &lane->calls) {
        bool passes = (!filter.regions || filter.regions->holds[call->region]) &&
                      (!filter.deepest || brute_force_depth(lane, call) <= filter.deepest);
        if (!passes || (direction == FORWARD ? call->enter < start : call->enter > start))
            continue;
        if (!nearest || direction == BACKWARD || call->enter == nearest->enter)
            nearest = call;
    }
    return nearest;
}

static void compare_found_calls(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t index = i % BRUTE_FORCE_LANES;
        const struct brute_force_lane *lane = &brute_force->lanes[index];
        struct region_set regions = brute_force_pick_regions(brute_force);
        struct call_filter filter = {rng_percent(&brute_force->rng, 80) ? &regions : NULL, 0};
        filter.deepest = pick_depth(brute_force);
        enum direction direction = rng_percent(&brute_force->rng, 50) ? FORWARD : BACKWARD;
        size_t start = rng_below(&brute_force->rng, lane->steps.count);
        struct call call;
        bool found = call_find(brute_force->query, index, lane->steps.items[start].position,
                               direction, filter, &call);
        check_call(brute_force, index, found, &call, nearest_call(lane, start, direction, filter));
    }
}

TEST(the_nearest_call_is_found_in_both_directions) {
    for_each_brute_force(compare_found_calls);
}

/* Of calls that one step ends, the inner ones end first. */
static bool beats(const struct brute_force_call *call, const struct brute_force_call *best) {
    if (range_length(call->span) != range_length(best->span))
        return range_length(call->span) > range_length(best->span);
    return call->leave <= best->leave;
}

static void compare_longest_calls(struct brute_force *brute_force) {
    for (uint32_t i = 0; i < TRIES; i++) {
        uint32_t index = i % BRUTE_FORCE_LANES;
        const struct brute_force_lane *lane = &brute_force->lanes[index];
        struct region_set regions = brute_force_pick_regions(brute_force);
        struct range window =
            i < BRUTE_FORCE_LANES ? ALL_TIME : brute_force_pick_window(brute_force, index);
        const struct brute_force_call *best = NULL;
        array_each(call, &lane->calls)
            if (regions.holds[call->region] && brute_force_overlaps(call, window) &&
                (!best || beats(call, best)))
                best = call;
        struct call call;
        bool found = call_longest(brute_force->query, index, window, &regions, &call);
        check_call(brute_force, index, found, &call, best);
    }
}

TEST(the_longest_call_is_found) {
    for_each_brute_force(compare_longest_calls);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_random_traces_reach_every_kind_of_node),
        cmocka_unit_test(anomalies_are_counted),
        cmocka_unit_test(totals_are_exact_in_any_window),
        cmocka_unit_test(the_call_open_at_a_time_or_step_is_found),
        cmocka_unit_test(the_nearest_call_is_found_in_both_directions),
        cmocka_unit_test(the_longest_call_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, brute_forces_free);
}
