#include "convert/core/clock_fit.h"

#include <math.h>

enum { SEARCH_STEPS = 60 };
/* Twice the rate by which NTP may slew a clock. */
static const double most_drift = 1e-3;

/* The bounds between two clocks, and the line of the second against the first. */
struct pair {
    const struct clock_bound *bounds;
    size_t count;
    uint64_t origin;
    struct clock_line line;
    double uncertainty;
};

/* The leads at the origin that meet all bounds, if there are any. An end may be infinite. */
struct lead_range {
    double least;
    double most;
};

static struct lead_range leads_at(const struct pair *pair, double drift) {
    struct lead_range range = {-INFINITY, INFINITY};
    for (const struct clock_bound *bound = pair->bounds; bound < pair->bounds + pair->count;
         bound++) {
        double lead = (double)bound->lead - drift * (double)(int64_t)(bound->time - pair->origin);
        if (bound->is_most)
            range.most = SMALLER(range.most, lead);
        else
            range.least = LARGER(range.least, lead);
    }
    return range;
}

static double room_at(const struct pair *pair, double drift) {
    struct lead_range range = leads_at(pair, drift);
    return range.most - range.least;
}

/* The room is a concave function of the drift, so a ternary search finds its peak. */
static double drift_with_most_room(const struct pair *pair) {
    double low = -most_drift;
    double high = most_drift;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double third = (high - low) / 3;
        if (room_at(pair, low + third) < room_at(pair, high - third))
            low += third;
        else
            high -= third;
    }
    /* If all messages one way come before all the other way, there is no peak. Then the least drift
     * that leaves any room is taken. */
    if (fabs(low) < 0.99 * most_drift)
        return low;
    double enough = low;
    double too_little = 0;
    for (int step = 0; step < SEARCH_STEPS; step++) {
        double middle = (enough + too_little) / 2;
        *(room_at(pair, middle) >= 0 ? &enough : &too_little) = middle;
    }
    return room_at(pair, enough) >= 0 ? enough : 0;
}

/* Clocks that meet the bounds stay as they are. If not, the quickest messages either way are taken
 * to be equally quick. */
static void fit_pair(struct pair *pair) {
    double drift = room_at(pair, 0) >= 0 ? 0 : drift_with_most_room(pair);
    struct lead_range range = leads_at(pair, drift);
    pair->uncertainty = fabs(range.most - range.least);
    bool is_right = drift == 0 && range.least <= 0 && range.most >= 0;
    double lead = is_right || isinf(pair->uncertainty) ? CLAMP(0, range.least, range.most)
                                                       : (range.least + range.most) / 2;
    pair->line = (struct clock_line){lead, drift, true};
}

static int compare_pairs(const void *left, const void *right) {
    const struct pair *a = left;
    const struct pair *b = right;
    return a->uncertainty != b->uncertainty ? COMPARE(a->uncertainty, b->uncertainty)
                                            : COMPARE(a->bounds, b->bounds);
}

/* Moves the clocks that are tied to the higher of the two groups into the lower. */
static void tie(const struct pair *pair, struct clock_line *lines, uint32_t *groups, size_t count) {
    const uint32_t *clocks = pair->bounds->clocks;
    uint32_t kept = SMALLER(groups[clocks[0]], groups[clocks[1]]);
    uint32_t moved = LARGER(groups[clocks[0]], groups[clocks[1]]);
    double sign = moved == groups[clocks[1]] ? 1 : -1;
    double lead = sign * (lines[clocks[0]].lead + pair->line.lead - lines[clocks[1]].lead);
    double drift = sign * (lines[clocks[0]].drift + pair->line.drift - lines[clocks[1]].drift);
    for (size_t clock = 0; kept != moved && clock < count; clock++) {
        if (groups[clock] != moved)
            continue;
        groups[clock] = kept;
        lines[clock].lead += lead;
        lines[clock].drift += drift;
    }
    lines[clocks[0]].is_bounded = lines[clocks[1]].is_bounded = true;
}

/* The pairs that are best known tie the clocks together, as in Kruskal's spanning tree. */
struct clock_line *fit_clocks(const clock_bound_list *bounds, size_t count, uint64_t origin) {
    ARRAY(struct pair) pairs = {0};
    array_each(bound, bounds) {
        if (pairs.count == 0 || memcmp(bound->clocks, bound[-1].clocks, sizeof bound->clocks) != 0)
            array_push(&pairs, (struct pair){.bounds = bound, .origin = origin});
        array_last(&pairs)->count++;
    }
    array_each(pair, &pairs)
        fit_pair(pair);
    array_sort(&pairs, compare_pairs);
    struct clock_line *lines = memory_new(count, sizeof *lines);
    uint32_t *groups = memory_new(count, sizeof *groups);
    for (uint32_t clock = 0; clock < count; clock++)
        groups[clock] = clock;
    array_each(pair, &pairs)
        tie(pair, lines, groups, count);
    free(groups);
    array_free(&pairs);
    return lines;
}
