/* Finds each rank's shift in four steps. The ends of collectives are aligned, by each rank's
 * median. Ranks that those do not tie together are tied by their quickest round trips. Clocks then
 * move later, as little as it takes to remove every contradiction. Last, all move so that the
 * median rank keeps its times. If too many contradictions remain, the steps run once more without
 * the quickest twentieth of each pair's messages. */
#include "load/clocks/clocks.h"

#include "base/text/units.h"
#include "load/clocks/clock_bounds.h"
#include "load/clocks/clock_ties.h"
#include "load/clocks/contradictions.h"
#include "otf2/archive/cut_notes.h"

#include <string.h>

const char *const clock_mode_names[CLOCK_MODES] = {"auto", "raw"};

/* At most one contradiction in so many may remain. */
enum { TOLERANCE = 10 };

/* All arrays are by rank. */
struct solution {
    size_t ranks;
    tick_difference *shifts;
    uint32_t *groups;
    bool *placed;
    tick_difference uncertainty; /* The uncertainty of the ties by messages. */
    struct contradictions remaining;
};

bool clocks_in_doubt(const struct clocks *clocks, const struct index *index) {
    if (clocks->is_decided || archive_clocks_are_shifted(index->archive))
        return false;
    array_each(anomaly, &index->anomalies)
        if (anomaly->kind == ANOMALY_RECEIVE_BEFORE_SEND)
            return true;
    return index->collectives_out_of_order;
}

static void find_placed(const struct clock_evidence *evidence, bool *placed) {
    array_each(flight, &evidence->flights)
        placed[flight->sender] = placed[flight->receiver] = true;
    array_each(comm, &evidence->communicators)
        for (size_t i = 0; i < comm->size; i++)
            array_each(call, &comm->members[i].calls)
                placed[comm->members[i].rank] |= call->role.gives || call->role.takes;
}

/* The median rank keeps its times: where one clock is wrong, only that one moves. */
static void centre(struct solution *solution) {
    ARRAY(tick_difference) shifts = {0};
    for (size_t rank = 0; rank < solution->ranks; rank++)
        if (solution->placed[rank])
            array_push(&shifts, solution->shifts[rank]);
    tick_difference median = shifts.count > 0 ? median_difference(shifts.items, shifts.count) : 0;
    for (size_t rank = 0; rank < solution->ranks; rank++)
        solution->shifts[rank] -= solution->placed[rank] ? median : 0;
    array_free(&shifts);
}

static void solve(const struct index *index, const struct clock_evidence *evidence,
                  struct solution *solution, const cancel_token *cancel) {
    memset(solution->shifts, 0, solution->ranks * sizeof *solution->shifts);
    find_placed(evidence, solution->placed);
    solution->uncertainty = clocks_tie(evidence, solution->shifts, solution->groups, cancel);
    clocks_meet_bounds(evidence, solution->groups, solution->shifts, cancel);
    tick_difference *exact = memory_copy(solution->shifts, solution->ranks, sizeof *exact);
    if (clocks_meet_bounds(evidence, NULL, exact, cancel)) {
        free(solution->shifts);
        solution->shifts = exact;
    } else {
        free(exact);
    }
    centre(solution);
    solution->remaining = all_contradictions(evidence, index, solution->shifts, cancel);
}

struct extent {
    tick_difference least;
    tick_difference greatest;
};

static struct extent extent_of_shifts(const struct solution *solution) {
    struct extent extent = {0, 0};
    for (size_t rank = 0; rank < solution->ranks; rank++) {
        extent.least = SMALLER(extent.least, solution->shifts[rank]);
        extent.greatest = LARGER(extent.greatest, solution->shifts[rank]);
    }
    return extent;
}

static bool times_fit(const struct index *index, const struct solution *solution,
                      tick_difference base) {
    for (uint32_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        const struct tree *tree = index_tree(index, lane);
        tick_difference shift = solution->shifts[rank_of(index->definitions, lane)] - base;
        if (!tree_can_shift(tree, shift))
            return false;
    }
    return true;
}

/* Where times would leave the clock's range, all ranks move the same way. Returns NULL if even that
 * does not do. */
static int64_t *fitting_shifts(const struct index *index, const struct solution *solution) {
    struct extent extent = extent_of_shifts(solution);
    const tick_difference bases[] = {0, extent.least, extent.greatest};
    for (size_t i = 0; i < COUNT_OF(bases) && extent.greatest - extent.least <= INT64_MAX; i++) {
        if (!times_fit(index, solution, bases[i]))
            continue;
        int64_t *shifts = memory_new(solution->ranks, sizeof *shifts);
        for (size_t rank = 0; rank < solution->ranks; rank++)
            shifts[rank] = (int64_t)(solution->shifts[rank] - bases[i]);
        return shifts;
    }
    return NULL;
}

static bool is_one_group(const struct solution *solution) {
    uint32_t group = NONE;
    for (size_t rank = 0; rank < solution->ranks; rank++) {
        if (!solution->placed[rank])
            continue;
        if (group != NONE && solution->groups[rank] != group)
            return false;
        group = solution->groups[rank];
    }
    return true;
}

static size_t count_unplaced(const struct index *index, const struct solution *solution) {
    size_t count = 0;
    for (size_t rank = 0; rank < solution->ranks; rank++) {
        const struct rank *process = &index->definitions->ranks.items[rank];
        bool has_events = false;
        for (uint32_t i = 0; i < process->lane_count; i++)
            has_events |= index_tree(index, process->first_lane + i)->events > 0;
        count += has_events && !solution->placed[rank];
    }
    return count;
}

/* What the ties suggest, or what the bounds prove if that is less. */
static ticks remaining_error(struct clock_evidence *evidence, const struct solution *solution,
                             const cancel_token *cancel) {
    tick_difference error = NO_TIME;
    if (is_one_group(solution)) {
        error = uncertainty_of_ends(evidence, solution->shifts);
        error = CLAMP(LARGER(error, solution->uncertainty), solution->remaining.worst, NO_TIME);
    }
    if (solution->remaining.count > 0)
        return (ticks)SMALLER(error, NO_TIME);
    ticks leeway = clocks_leeway(evidence, solution->shifts, solution->placed, cancel);
    return (ticks)SMALLER(error, leeway);
}

static struct clocks judge(const struct index *index, struct clock_evidence *evidence,
                           struct solution *solution, const cancel_token *cancel) {
    struct contradictions before = all_contradictions(evidence, index, solution->shifts, cancel);
    if (before.count == 0)
        return (struct clocks){0};
    uint64_t tolerated = before.count / TOLERANCE;
    solve(index, evidence, solution, cancel);
    uint64_t fewest = SMALLER(before.count, solution->remaining.count);
    if (fewest > tolerated && evidence->flights.count > 0) {
        /* One mispaired message is enough to spoil a least flight. */
        clock_evidence_trim(evidence, index, cancel);
        solve(index, evidence, solution, cancel);
        fewest = SMALLER(fewest, solution->remaining.count);
    }
    /* A part of a run may seem to fit shifts that the whole has refuted. */
    bool may_shift = fewest <= tolerated && !has_cut_note(index->archive, DRIFT_NOTE);
    int64_t *shifts = may_shift ? fitting_shifts(index, solution) : NULL;
    if (!shifts)
        return (struct clocks){.verdict = CLOCKS_DISAGREE,
                               .contradictions = before.count,
                               .remaining = fewest <= tolerated ? before.count : fewest,
                               .error = (ticks)before.worst};
    struct extent extent = extent_of_shifts(solution);
    return (struct clocks){.verdict = CLOCKS_SHIFTED,
                           .contradictions = before.count,
                           .remaining = fewest,
                           .error = remaining_error(evidence, solution, cancel),
                           .shifts = shifts,
                           .spread = (ticks)(extent.greatest - extent.least),
                           .unplaced = count_unplaced(index, solution)};
}

struct clocks clocks_examine(struct index *index, unsigned threads, const cancel_token *cancel) {
    struct clock_evidence evidence = clock_evidence_gather(index, threads, cancel);
    struct solution solution = {
        .ranks = evidence.ranks,
        .shifts = memory_new(evidence.ranks, sizeof *solution.shifts),
        .groups = memory_new(evidence.ranks, sizeof *solution.groups),
        .placed = memory_new(evidence.ranks, sizeof *solution.placed),
    };
    struct clocks clocks = judge(index, &evidence, &solution, cancel);
    clocks.is_decided = true;
    free(solution.shifts);
    free(solution.groups);
    free(solution.placed);
    clock_evidence_free(&evidence);
    return clocks;
}

void clocks_describe(const struct clocks *clocks, const struct definitions *definitions,
                     buffer *text) {
    struct short_text error = format_duration(seconds_of(definitions, clocks->error));
    struct short_text contradictions = format_counted(clocks->contradictions, "contradiction");
    if (clocks->verdict == CLOCKS_DISAGREE)
        buffer_format(
            text,
            "clocks disagree by up to %s, but are left as recorded: the best shift found leaves "
            "%s of %s (they drift, or records are mispaired)",
            error.text, format_count(clocks->remaining).text, contradictions.text);
    if (clocks->verdict != CLOCKS_SHIFTED)
        return;
    buffer_format(text, "clocks were %s apart and are shifted",
                  format_duration(seconds_of(definitions, clocks->spread)).text);
    if (clocks->error == NO_TIME)
        buffer_add(text, "; the error that remains is unknown");
    else
        buffer_format(text, " to agree within about %s", error.text);
    buffer_format(text, " (%s, now %s", contradictions.text, format_count(clocks->remaining).text);
    if (clocks->unplaced > 0)
        buffer_format(text, "; no evidence for %s", format_counted(clocks->unplaced, "rank").text);
    buffer_add(text, ")");
}
