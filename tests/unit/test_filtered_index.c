/* A filtered index against brute force on the twin's own record of its calls. */
#include "index/filter/filtered.h"
#include "index/query/open_calls.h"
#include "index/query/totals.h"
#include "tests/support/check.h"
#include "tests/support/reference/twin.h"

#include <stdlib.h>
#include <string.h>

enum { SIEVES = 6, PICKS = 12 };

struct rule {
    bool regions[TWIN_REGIONS];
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
    struct twin *twin;
    struct rule rule;
    struct query *query;
    uint32_t lane;
    struct range window;
    uint64_t calls[TWIN_REGIONS];
    ticks inclusive[TWIN_REGIONS];
};

static bool is_shown(const struct trial *trial, const struct twin_call *call) {
    uint32_t depth =
        trial->lane == TWIN_GPU ? 1 : twin_depth(&trial->twin->lanes[trial->lane], call);
    return rule_keeps(&trial->rule, trial->lane, call->region, depth, range_length(call->span));
}

static const struct twin_call *innermost_shown(const struct trial *trial, uint32_t frame) {
    const struct twin_lane *lane = &trial->twin->lanes[trial->lane];
    for (; frame != 0; frame = lane->frames.items[frame].parent)
        if (is_shown(trial, &lane->calls.items[lane->frames.items[frame].call]))
            return &lane->calls.items[lane->frames.items[frame].call];
    return NULL;
}

static void count_by_brute_force(struct trial *trial) {
    memset(trial->calls, 0, sizeof trial->calls);
    memset(trial->inclusive, 0, sizeof trial->inclusive);
    array_each(call, &trial->twin->lanes[trial->lane].calls) {
        if (twin_overlaps(call, trial->window) && is_shown(trial, call)) {
            trial->calls[call->region]++;
            trial->inclusive[call->region] += range_overlap(call->span, trial->window);
        }
    }
}

static void check_totals(const struct trial *trial) {
    ticks exclusive[TWIN_REGIONS] = {0};
    uint64_t calls[TWIN_REGIONS] = {0};
    array_each(step, &trial->twin->lanes[trial->lane].steps) {
        ticks time = range_overlap(step->stretch, trial->window);
        const struct twin_call *call = time ? innermost_shown(trial, step->frame) : NULL;
        if (call)
            exclusive[call->region] += time;
    }
    struct tally tally = {0};
    totals_in_window(trial->query, trial->lane, trial->window, &tally);
    array_each(total, &tally.totals) {
        if (total->path == PATH_ROOT)
            continue;
        uint32_t region = paths_get(trial->query->index->paths, total->path)->region;
        exclusive[region] -= total->time;
        calls[region] += total->calls;
    }
    tally_free(&tally);
    for (uint32_t region = 0; region < TWIN_REGIONS; region++) {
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
    for (uint32_t region = 0; region < TWIN_REGIONS; region++) {
        check_equal(trial->calls[region], 0);
        check_equal(trial->inclusive[region], 0);
    }
}

static void check_call_at_a_step(const struct trial *trial) {
    const struct twin_lane *lane = &trial->twin->lanes[trial->lane];
    if (lane->steps.count == 0)
        return;
    const struct twin_step *step =
        &lane->steps.items[dice_below(&trial->twin->dice, lane->steps.count)];
    const struct twin_call *wanted = innermost_shown(trial, step->frame);
    struct call call;
    check_equal(call_after_step(trial->query, trial->lane, step->position, INNERMOST, &call),
                wanted != NULL);
    if (wanted) {
        check_equal(call.enter, lane->steps.items[wanted->enter].position);
        check_equal(call.leave, lane->steps.items[wanted->leave].position);
    }
}

static struct rule pick_rule(struct twin *twin, bool by_duration) {
    struct rule rule = {.hidden_depth = (uint32_t)dice_below(&twin->dice, 5),
                        .spared_lane = (uint32_t)dice_below(&twin->dice, 2 * TWIN_LANES)};
    uint64_t quarters_kept = 1 + dice_below(&twin->dice, 4);
    for (size_t region = 0; region < TWIN_REGIONS; region++)
        rule.regions[region] = dice_below(&twin->dice, 4) < quarters_kept;
    const struct twin_lane *lane = &twin->lanes[TWIN_DEEP];
    if (by_duration && lane->calls.count > 0)
        rule.shortest =
            range_length(lane->calls.items[dice_below(&twin->dice, lane->calls.count)].span);
    return rule;
}

static void check_twin(struct twin *twin) {
    static const uint32_t twin_lanes[TWIN_LANES] = {0, 1, 2, 3};
    for (int round = 0; round < SIEVES; round++) {
        struct trial trial = {.twin = twin, .rule = pick_rule(twin, round % 2)};
        struct sieve sieve = {&trial.rule, keeps_call, round % 2, twin_lanes, NULL};
        struct index *index = index_filter(twin->trace->index, &sieve, 2, NULL, &(struct error){0});
        check(index);
        trial.query = query_open(index, NULL);
        for (int pick = 0; pick < PICKS; pick++) {
            trial.lane = (uint32_t)pick % TWIN_LANES;
            trial.window = pick < TWIN_LANES ? ALL_TIME : twin_pick_window(twin, trial.lane);
            count_by_brute_force(&trial);
            check_totals(&trial);
            check_scan(&trial);
            for (int step = 0; step < PICKS; step++)
                check_call_at_a_step(&trial);
        }
        query_close(trial.query);
        filtered_index_free(index);
        check(!atomic_load(&twin->trace->index->stale));
    }
}

TEST(hidden_calls_give_their_time_to_their_callers) {
    for_each_twin(check_twin);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hidden_calls_give_their_time_to_their_callers),
    };
    return cmocka_run_group_tests(tests, NULL, twins_free);
}
