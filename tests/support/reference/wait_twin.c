#include "tests/support/reference/wait_twin.h"

#include <string.h>

static void name_paths(struct wait_twin *twin, const char *hidden_region) {
    twin->names = memory_new(twin->path_count, sizeof *twin->names);
    twin->shown = memory_new(twin->path_count, sizeof *twin->shown);
    twin->names[0] = string_copy("(outside any call)");
    for (uint32_t i = 1; i < twin->path_count; i++) {
        const struct run_path *path = &twin->run->paths.items[i];
        if (hidden_region && strcmp(path->region, hidden_region) == 0)
            twin->names[i] = string_copy(twin->names[path->parent]);
        else if (twin->shown[path->parent] == 0)
            twin->names[i] = string_copy(path->region);
        else
            twin->names[i] = string_format("%s > %s", twin->names[path->parent], path->region);
        while (strcmp(twin->names[twin->shown[i]], twin->names[i]) != 0)
            twin->shown[i]++;
    }
}

/* Late senders come first, then late receivers, then all collectives together. */
static struct twin_wait wait_for_latest(const struct run_lane *lane, const struct run_call *call,
                                        unsigned sort) {
    struct twin_wait wait = {0};
    for (size_t i = call->first_need; i < call->end_need; i++) {
        const struct run_need *need = &lane->needs.items[i];
        if (SMALLER((unsigned)need->pattern, (unsigned)WAIT_BARRIER) != sort ||
            (sort == WAIT_LATE_RECEIVER && need->entered >= call->span.end))
            continue;
        if (need->entered > wait.span.end)
            wait = (struct twin_wait){.span.end = need->entered};
        if (need->entered == wait.span.end) {
            wait.partners |= 1U << need->lane;
            wait.patterns |= 1U << need->pattern;
        }
    }
    return wait;
}

static void find_waits(struct wait_twin *twin, uint32_t number) {
    const struct run_lane *lane = &twin->run->lanes[number];
    ticks *first_sent = memory_new(lane->needs.count + 1, sizeof *first_sent);
    first_sent[lane->needs.count] = UINT64_MAX;
    for (size_t i = lane->needs.count; i-- > 0;) {
        const struct run_need *need = &lane->needs.items[i];
        first_sent[i] = SMALLER(first_sent[i + 1],
                                need->pattern == WAIT_LATE_SENDER ? need->entered : UINT64_MAX);
    }
    array_each(call, &lane->calls) {
        ticks begin = call->span.begin;
        for (unsigned sort = 0; sort <= WAIT_BARRIER && !call->only_tests; sort++) {
            struct twin_wait wait = wait_for_latest(lane, call, sort);
            wait.wrong_order =
                sort == WAIT_LATE_SENDER && first_sent[call->end_need] < wait.span.end;
            wait.span = (struct range){begin, SMALLER(wait.span.end, call->span.end)};
            wait.path = twin->shown[call->path];
            if (wait.span.end <= begin)
                continue;
            array_push(&twin->lanes[number].waits, wait);
            begin = wait.span.end;
        }
    }
    free(first_sent);
}

static void fill_moments(struct wait_twin *twin, uint32_t number) {
    const struct run_lane *record = &twin->run->lanes[number];
    struct twin_lane *lane = &twin->lanes[number];
    bool is_main = number < twin->run->plan.ranks;
    lane->moments = memory_new(twin->run->end + 1, sizeof *lane->moments);
    for (ticks time = 0; time <= twin->run->end; time++)
        lane->moments[time] = (struct moment){.wait = NONE, .is_idle = !is_main};
    for (size_t i = 0; i + 1 < record->steps.count; i++) {
        const struct run_step *step = &record->steps.items[i];
        uint32_t path = twin->shown[step->path];
        for (ticks time = step->time; time < step[1].time; time++)
            lane->moments[time] =
                (struct moment){path, NONE, 0, is_main || path != 0, !is_main && step->path == 0};
    }
    array_each(wait, &lane->waits) {
        for (ticks time = wait->span.begin; time < wait->span.end; time++) {
            lane->moments[time].wait = (uint32_t)(wait - lane->waits.items);
            lane->moments[time].is_busy = false;
        }
    }
}

struct wait_twin wait_twin_new(const struct mpi_run *run, const char *hidden_region) {
    struct wait_twin twin = {.run = run, .path_count = run->paths.count};
    name_paths(&twin, hidden_region);
    for (uint32_t lane = 0; lane < run->lane_count; lane++) {
        find_waits(&twin, lane);
        fill_moments(&twin, lane);
    }
    return twin;
}

void wait_twin_free(struct wait_twin *twin) {
    for (uint32_t lane = 0; lane < twin->run->lane_count; lane++) {
        array_free(&twin->lanes[lane].waits);
        free(twin->lanes[lane].moments);
    }
    for (size_t path = 0; path < twin->path_count; path++)
        free(twin->names[path]);
    free(twin->names);
    free(twin->shown);
}

void wait_twin_level(struct wait_twin *twin) {
    const struct mpi_run *run = twin->run;
    for (uint32_t lane = 0; lane < run->lane_count; lane++) {
        struct moment *moments = twin->lanes[lane].moments;
        array_each(wait, &twin->lanes[lane].waits) {
            moments[wait->span.end].level_with |= 1U << wait->partner;
            twin->lanes[wait->partner].moments[wait->span.end].level_with |= 1U << lane;
        }
        array_each(meeting, &run->lanes[lane].meetings) {
            /* Under skew, a lane may leave before the last member seems to enter. */
            ticks left = run->lanes[lane].calls.items[meeting->call].span.end;
            uint32_t others = meeting->ranks & ~(1U << lane);
            moments[SMALLER(meeting->time, left)].level_with |= others | others << run->plan.ranks;
        }
    }
}

void twin_add_busy(const struct wait_twin *twin, uint32_t lane, struct range range, ticks *times) {
    const struct moment *moments = twin->lanes[lane].moments;
    for (ticks time = range.begin; time < range.end; time++)
        times[moments[time].path] += moments[time].is_busy;
}

static ticks lag_of(const struct wait_twin *twin, uint32_t lane, uint32_t partner) {
    const struct run_lane *mine = &twin->run->lanes[lane % twin->run->plan.ranks];
    const struct run_lane *theirs = &twin->run->lanes[partner];
    if (partner >= twin->run->plan.ranks || mine->steps.count == 0 || theirs->steps.count == 0)
        return 0;
    ticks start = theirs->steps.items[0].time;
    return start - SMALLER(start, mine->steps.items[0].time);
}

struct twin_story twin_story_of(const struct wait_twin *twin, uint32_t lane, uint32_t number) {
    const struct twin_wait *wait = &twin->lanes[lane].waits.items[number];
    const struct twin_lane *partner = &twin->lanes[wait->partner];
    struct twin_story story = {.since = wait->span.begin,
                               .excesses = memory_new(2 * twin->path_count, sizeof(ticks))};
    while (story.since > 0 &&
           !(twin->lanes[lane].moments[story.since].level_with & 1U << wait->partner))
        story.since--;
    ticks *own = story.excesses + twin->path_count;
    twin_add_busy(twin, wait->partner, (struct range){story.since, wait->span.end}, story.excesses);
    twin_add_busy(twin, lane, (struct range){story.since, wait->span.begin}, own);
    for (size_t path = 0; path < twin->path_count; path++) {
        story.excesses[path] -= SMALLER(story.excesses[path], own[path]);
        story.excess += story.excesses[path];
    }
    for (ticks time = story.since; time < wait->span.end; time++) {
        uint32_t other = partner->moments[time].wait;
        if (other == NONE || partner->waits.items[other].span.begin != time ||
            partner->waits.items[other].span.end > wait->span.end)
            continue;
        array_push(&story.partner_waits, other);
        story.partner_waited += range_length(partner->waits.items[other].span);
    }
    ticks lead = story.excess + story.partner_waited;
    if (story.since == 0 && lead < range_length(wait->span))
        story.late_start =
            SMALLER(lag_of(twin, lane, wait->partner), range_length(wait->span) - lead);
    return story;
}

struct reckoning {
    const struct wait_twin *twin;
    const struct selection *selection;
    struct twin_cost *costs;
    double *passed_back[MOST_RUN_LANES]; /* By wait. */
};

static void share_cost(struct reckoning *reckoning, uint32_t lane, uint32_t number,
                       const struct twin_story *story) {
    const struct wait_twin *twin = reckoning->twin;
    const struct twin_wait *wait = &twin->lanes[lane].waits.items[number];
    struct twin_cost cost = {0, reckoning->passed_back[lane][number]};
    if (rank_set_holds(&reckoning->selection->ranks, lane % twin->run->plan.ranks))
        cost.direct = (double)range_overlap(wait->span, reckoning->selection->window);
    struct twin_cost *by_path = reckoning->costs + wait->partner * (twin->path_count + 1);
    double whole = (double)(story->excess + story->partner_waited + story->late_start);
    if (whole == 0) {
        by_path[twin->path_count].direct += cost.direct;
        by_path[twin->path_count].indirect += cost.indirect;
        return;
    }
    for (size_t path = 0; path < twin->path_count; path++) {
        by_path[path].direct += cost.direct * (double)story->excesses[path] / whole;
        by_path[path].indirect += cost.indirect * (double)story->excesses[path] / whole;
    }
    by_path[0].direct += cost.direct * (double)story->late_start / whole;
    by_path[0].indirect += cost.indirect * (double)story->late_start / whole;
    array_each(other, &story->partner_waits) {
        ticks length = range_length(twin->lanes[wait->partner].waits.items[*other].span);
        reckoning->passed_back[wait->partner][*other] +=
            (cost.direct + cost.indirect) * (double)length / whole;
    }
}

/* Settles the waits that end at one time, each after those that pass cost to it. */
static bool settle_tick(struct reckoning *reckoning, ticks time) {
    const struct wait_twin *twin = reckoning->twin;
    uint32_t numbers[MOST_RUN_LANES] = {0};
    struct twin_story stories[MOST_RUN_LANES] = {0};
    uint32_t ending = 0;
    for (uint32_t lane = 0; lane < twin->run->lane_count; lane++) {
        numbers[lane] = twin->lanes[lane].moments[time - 1].wait;
        if (numbers[lane] == NONE || twin->lanes[lane].moments[time].wait == numbers[lane])
            continue;
        ending |= 1U << lane;
        stories[lane] = twin_story_of(twin, lane, numbers[lane]);
    }
    bool is_ring = false;
    while (ending) {
        uint32_t ready = ending;
        for (uint32_t lane = 0; lane < twin->run->lane_count; lane++) {
            if (!(ending & 1U << lane) || stories[lane].partner_waits.count == 0)
                continue;
            uint32_t partner = twin->lanes[lane].waits.items[numbers[lane]].partner;
            if (*array_last(&stories[lane].partner_waits) == numbers[partner])
                ready &= ~(1U << partner);
        }
        is_ring |= ready == 0;
        uint32_t lane = (uint32_t)__builtin_ctz(ready ? ready : ending);
        share_cost(reckoning, lane, numbers[lane], &stories[lane]);
        free(stories[lane].excesses);
        array_free(&stories[lane].partner_waits);
        ending &= ~(1U << lane);
    }
    return !is_ring;
}

struct twin_cost *twin_causes(const struct wait_twin *twin, const struct selection *selection) {
    uint32_t lanes = twin->run->lane_count;
    struct reckoning reckoning = {
        twin, selection,
        .costs = memory_new(lanes * (twin->path_count + 1), sizeof *reckoning.costs)};
    for (uint32_t lane = 0; lane < lanes; lane++)
        reckoning.passed_back[lane] = memory_new(twin->lanes[lane].waits.count, sizeof(double));
    ticks time = twin->run->end;
    while (time > 0 && settle_tick(&reckoning, time))
        time--;
    for (uint32_t lane = 0; lane < lanes; lane++)
        free(reckoning.passed_back[lane]);
    if (time == 0)
        return reckoning.costs;
    free(reckoning.costs);
    return NULL;
}

struct twin_walk twin_critical_path(const struct wait_twin *twin) {
    const struct mpi_run *run = twin->run;
    uint32_t lane = 0;
    for (uint32_t rank = 1; rank < run->plan.ranks; rank++)
        if (array_last(&run->lanes[rank].calls)->span.begin >
            array_last(&run->lanes[lane].calls)->span.begin)
            lane = rank;
    ticks time = array_last(&run->lanes[lane].calls)->span.begin;
    struct twin_walk walk = {.span.end = time, .lanes = memory_new(run->end + 1, 1)};
    for (uint32_t jumps = 0; time > run->lanes[lane].steps.items[0].time && !walk.meets_ring;) {
        const struct moment *moment = &twin->lanes[lane].moments[time - 1];
        if (moment->wait == NONE && !moment->is_idle) {
            walk.lanes[--time] = (uint8_t)lane;
            jumps = 0;
            continue;
        }
        lane = moment->is_idle ? lane - run->plan.ranks
                               : twin->lanes[lane].waits.items[moment->wait].partner;
        walk.meets_ring = ++jumps > run->lane_count;
    }
    walk.span.begin = time;
    return walk;
}
