/* Rounds wide calls to whole columns. Declared in sampler.h. */
#include "index/query/sampler.h"

#include <math.h>
#include <string.h>

struct placing {
    struct columns *columns;
    const struct bins *bins;
    const bool *has_idle;      /* By column. */
    double owed[MOST_CLASSES]; /* In columns: how much less a class has got than its time. */
    double tolerance;
};

static bool holds_only(const struct placing *placing, uint32_t column, uint32_t classes) {
    for (uint32_t rest = placing->columns->time.classes & ~classes; rest;)
        if (columns_shares(placing->columns, take_class(&rest))[column] > 0)
            return false;
    return !placing->has_idle[column] || classes >> CLASS_IDLE & 1;
}

/* The share of a column that one of its two classes has. */
static double share_of(const struct placing *placing, uint32_t column, unsigned class_id,
                       unsigned other) {
    const float *shares =
        columns_shares(placing->columns, class_id == CLASS_IDLE ? other : class_id);
    double share = shares ? shares[column] : 0;
    return class_id == CLASS_IDLE ? 1 - share : share;
}

/* The larger part wins, so that an edge lies in the same column on every lane. A period that fits
 * the columns would always round one way, so a class that has fallen behind wins first. */
static bool left_wins(struct placing *placing, uint32_t column, const struct timed_stretch *left,
                      const struct timed_stretch *right) {
    struct range bin = bins_range(placing->bins, column);
    if (left->class_id == right->class_id)
        return range_overlap(left->span, bin) >= range_overlap(right->span, bin);
    double share = share_of(placing, column, left->class_id, right->class_id);
    double *owed = placing->owed;
    double lead = owed[left->class_id] - owed[right->class_id];
    bool is_due =
        LARGER(fabs(owed[left->class_id]), fabs(owed[right->class_id])) > placing->tolerance;
    bool wins = is_due ? lead > 0 : share >= 0.5;
    owed[left->class_id] += share - wins;
    owed[right->class_id] -= share - wins;
    return wins;
}

/* The columns that lie wholly within it. */
static struct stretch inner_columns(const struct bins *bins, const struct timed_stretch *timed) {
    struct range span = range_within(timed->span, bins->window);
    uint32_t first = bins_find(bins, span.begin);
    first += bins_edge(bins, first) < span.begin;
    uint32_t end = span.end == bins->window.end ? bins->count : bins_find(bins, span.end);
    return (struct stretch){first, end, timed->region, timed->class_id};
}

/* Whether a stretch has most of a column beside it, and no other class has any. */
static bool fills_column(const struct placing *placing, const struct timed_stretch *timed,
                         uint32_t column) {
    const float *shares = columns_shares(placing->columns, timed->class_id);
    if (column >= placing->bins->count || !shares || shares[column] < 0.98F)
        return false;
    struct range bin = bins_range(placing->bins, column);
    return range_overlap(timed->span, bin) > range_length(bin) / 2 &&
           holds_only(placing, column, 1U << timed->class_id | 1U << CLASS_IDLE);
}

static void keep(struct columns *columns, struct stretch stretch) {
    if (stretch.first >= stretch.end)
        return;
    array_push(&columns->stretches, stretch);
    for (uint32_t rest = columns->time.classes; rest;)
        memset(columns_shares(columns, take_class(&rest)) + stretch.first, 0,
               (stretch.end - stretch.first) * sizeof(float));
}

/* A column in which two stretches meet goes to one of them, unless that would hide a third class.
 */
void columns_place_stretches(struct columns *columns, const struct bins *bins,
                             const timed_stretches *stretches, const bool *has_idle) {
    struct placing placing = {columns, bins, has_idle, {0}, LARGER(bins->count / 200.0, 1)};
    struct stretch left = {0};
    array_each(timed, stretches) {
        struct stretch right = inner_columns(bins, timed);
        bool share_column = timed > stretches->items && left.end + 1 == right.first &&
                            timed[-1].span.end > bins_edge(bins, left.end) &&
                            timed->span.begin < bins_edge(bins, right.first);
        if (share_column &&
            holds_only(&placing, left.end, 1U << left.class_id | 1U << right.class_id)) {
            if (left_wins(&placing, left.end, timed - 1, timed))
                left.end++;
            else
                right.first--;
        } else {
            left.end += timed > stretches->items && fills_column(&placing, timed - 1, left.end);
            right.first -= right.first > left.end && fills_column(&placing, timed, right.first - 1);
        }
        keep(columns, left);
        left = right;
    }
    left.end += stretches->count > 0 && fills_column(&placing, array_last(stretches), left.end);
    keep(columns, left);
}
