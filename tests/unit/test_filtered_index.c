/* A filtered index against brute force on the brute-force model's own record of its calls. */
#include "index/filter/filtered.h"
#include "index/query/open_calls.h"
#include "index/query/totals.h"
#include "tests/support/check.h"
#include "tests/support/reference/brute_force.h"

#include <stdlib.h>
#include <string.h>

enum { FILTER_PREDICATES = 6, PICKS = 12 };

struct rule {
    bool regions[BRUTE_FORCE_REGIONS];
    uint32_t hidden_depth;
    uint32_t spared_lane;
    ticks shortest;
};

static bool rule_keeps(const struct rule *rule, uint32_t lane, uint32_t region, uint32_t depth,
                       ticks duration) {
    return lane == rule->spared_lane ||
           (rule->regions[region] && depth != rule->hidden_depth && duration >= rule->shortest);
}

static bool keeps_call(const void *rule, const struct call_facts *call) {
    return rule_keeps(rule, call->lane, call->region,
                      paths_get(call->paths, call->callers)->depth + 1U, call->duration);
}

struct trial {
    struct brute_force *brute_force;
    struct rule rule;
    struct query *query;
    uint32_t lane;
    struct range window;
    uint64_t calls[BRUTE_FORCE_REGIONS];
    ticks inclusive[BRUTE_FORCE_REGIONS];
};

static bool is_shown(const struct trial *trial, const struct brute_force_call *call) {
    uint32_t depth = trial->lane == BRUTE_FORCE_GPU
                         ? 1
                         : brute_force_depth(&trial->brute_force->lanes[trial->lane], call);
    return rule_keeps(&trial->rule, trial->lane, call->region, depth, range_length(call->span));
}

static const struct brute_force_call *innermost_shown(const struct trial *trial, uint32_t frame) {
    const struct brute_force_lane *lane = &trial->brute_force->lanes[trial->lane];
    for (; frame != 0; frame = lane->frames.items[frame].parent)
        if (is_shown(trial, &lane->calls.items[lane->frames.items[frame].call]))
            return &lane->calls.items[lane->frames.items[frame].call];
    return NULL;
}

static void count_by_brute_force(struct trial *trial) {
    memset(trial->calls, 0, sizeof trial->calls);
    memset(trial->inclusive, 0, sizeof trial->inclusive);
    array_each(call, &trial->brute_force->lanes[trial->lane].calls) {
        if (brute_force_overlaps(call, trial->window) && is_shown(trial, call)) {
            trial->calls[call->region]++;
            trial->inclusive[call->region] += range_overlap(call->span, trial->window);
        }
    }
}

static void check_totals(const struct trial *trial) {
    ticks exclusive[BRUTE_FORCE_REGIONS] = {0};
    uint64_t calls[BRUTE_FORCE_REGIONS] = {0};
    array_each(step, &trial->brute_force->lanes[trial->lane].steps) {
        ticks time = range_overlap(step->stretch, trial->window);
        const struct brute_force_call *call = time ? innermost_shown(trial, step->frame) : NULL;
        if (call)
            exclusive[call->region] += time;
    }
    struct path_totals totals = {0};
    totals_in_window(trial->query, trial->lane, trial->window, &totals);
    array_each(total, &totals.totals) {
        if (total->path == PATH_ROOT)
            continue;
        uint32_t region = paths_get(trial->query->index->paths, total->path)->region;
        exclusive[region] -= total->time;
        calls[region] += total->calls;
    }
    path_totals_free(&totals);
    for (uint32_t region = 0; region < BRUTE_FORCE_REGIONS; region++) {
        check_equal(exclusive[region], 0);
        check_equal(calls[region], trial->calls[region]);
    }
}

static void tick_off(void *context, const struct open_call *call, ticks end) {
    struct trial *trial = context;
    uint32_t region = paths_get(trial->query->index->paths, call->path)->region;
    trial->calls[region]--;
    trial->inclusive[region] -= end - call->begin;
}

static void check_scan(struct trial *trial) {
    calls_in_window(trial->query, trial->lane, trial->window,
                    &(struct call_scan){.handle = tick_off, .context = trial});
    for (uint32_t region = 0; region < BRUTE_FORCE_REGIONS; region++) {
        check_equal(trial->calls[region], 0);
        check_equal(trial->inclusive[region], 0);
    }
}

static void check_call_at_a_step(const struct trial *trial) {
    const struct brute_force_lane *lane = &trial->brute_force->lanes[trial->lane];
    if (lane->steps.count == 0)
        return;
    const struct brute_force_step *step =
        &lane->steps.items[rng_below(&trial->brute_force->rng, lane->steps.count)];
    const struct brute_force_call *wanted = innermost_shown(trial, step->frame);
    struct call call;
    check_equal(call_after_step(trial->query, trial->lane, step->position, INNERMOST, &call),
                wanted != NULL);
    if (wanted) {
        check_equal(call.enter, lane->steps.items[wanted->enter].position);
        check_equal(call.leave, lane->steps.items[wanted->leave].position);
    }
}

static struct rule pick_rule(struct brute_force *brute_force, bool by_duration) {
    struct rule rule = {.hidden_depth = (uint32_t)rng_below(&brute_force->rng, 5),
                        .spared_lane =
                            (uint32_t)rng_below(&brute_force->rng, 2 * BRUTE_FORCE_LANES)};
    uint64_t quarters_kept = 1 + rng_below(&brute_force->rng, 4);
    for (size_t region = 0; region < BRUTE_FORCE_REGIONS; region++)
        rule.regions[region] = rng_below(&brute_force->rng, 4) < quarters_kept;
    const struct brute_force_lane *lane = &brute_force->lanes[BRUTE_FORCE_DEEP];
    if (by_duration && lane->calls.count > 0)
        rule.shortest =
            range_length(lane->calls.items[rng_below(&brute_force->rng, lane->calls.count)].span);
    return rule;
}

static void check_brute_force(struct brute_force *brute_force) {
    static const uint32_t equivalent_lanes[BRUTE_FORCE_LANES] = {0, 1, 2, 3};
    for (int round = 0; round < FILTER_PREDICATES; round++) {
        struct trial trial = {.brute_force = brute_force,
                              .rule = pick_rule(brute_force, round % 2)};
        struct filter_predicate predicate = {&trial.rule, keeps_call, round % 2, equivalent_lanes,
                                             NULL};
        struct index *index =
            index_filter(brute_force->trace->index, &predicate, 2, NULL, &(struct error){0});
        check(index);
        trial.query = query_open(index, NULL);
        for (int pick = 0; pick < PICKS; pick++) {
            trial.lane = (uint32_t)pick % BRUTE_FORCE_LANES;
            trial.window = pick < BRUTE_FORCE_LANES
                               ? ALL_TIME
                               : brute_force_pick_window(brute_force, trial.lane);
            count_by_brute_force(&trial);
            check_totals(&trial);
            check_scan(&trial);
            for (int step = 0; step < PICKS; step++)
                check_call_at_a_step(&trial);
        }
        query_close(trial.query);
        filtered_index_free(index);
        check(!atomic_load(&brute_force->trace->index->stale));
    }
}

TEST(hidden_calls_give_their_time_to_their_callers) {
    for_each_brute_force(check_brute_force);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hidden_calls_give_their_time_to_their_callers),
    };
    return cmocka_run_group_tests(tests, NULL, brute_forces_free);
}
