#include "index/tree/mix.h"

#include <math.h>

/* Rounding the running sum makes the shares add up to WHOLE_SHARE exactly. */
static struct mix mix_of_times(const ticks times[FIRST_OWN_CLASS], uint32_t classes,
                               ticks duration) {
    struct mix mix = {.classes = (uint16_t)classes};
    double scale = WHOLE_SHARE / (double)LARGER(duration, 1);
    ticks sum = 0;
    unsigned given = 0;
    for (size_t place = 0; classes; place++) {
        if (place == MIX_CLASSES)
            return (struct mix){0};
        sum += times[take_class(&classes)];
        mix.shares[place] = (uint8_t)((unsigned)lrint((double)sum * scale) - given);
        given += mix.shares[place];
    }
    return mix;
}

struct mix mix_of_totals(const struct classifier *classifier, const struct total *totals,
                         size_t count) {
    ticks times[FIRST_OWN_CLASS] = {0};
    ticks duration = 0;
    uint32_t classes = 0;
    for (const struct total *total = totals; total < totals + count; total++) {
        unsigned class_id = class_of_path(classifier, total->path);
        times[class_id] += total->time;
        duration += total->time;
        classes |= (uint32_t)(total->time > 0) << class_id;
    }
    struct mix mix = mix_of_times(times, classes, duration);
    mix.is_one_stack = count == 1;
    return mix;
}

void split_add(struct class_split *split, unsigned from, unsigned to, ticks time) {
    if (time == 0)
        return;
    split->class_times[from] = (split->targets[from] ? split->class_times[from] : 0) + (double)time;
    split->times[from][to] =
        (split->targets[from] >> to & 1 ? split->times[from][to] : 0) + (double)time;
    split->targets[from] |= 1U << to;
}

bool split_is_exact(const struct class_split *split, struct mix mix) {
    for (uint32_t rest = mix.classes; rest;)
        if (__builtin_popcount(split->targets[take_class(&rest)]) != 1)
            return false;
    return true;
}

uint32_t split_shares(const struct class_split *split, struct mix mix,
                      double shares[MOST_CLASSES]) {
    uint32_t classes = 0;
    const uint8_t *share = mix.shares;
    for (uint32_t rest = mix.classes; rest; share++) {
        unsigned from = take_class(&rest);
        for (uint32_t targets = split->targets[from]; targets;) {
            unsigned to = take_class(&targets);
            shares[to] = (classes >> to & 1 ? shares[to] : 0) +
                         *share * split->times[from][to] / split->class_times[from];
            classes |= 1U << to;
        }
    }
    return classes;
}

struct mix split_mix(const struct class_split *split, struct mix mix) {
    enum { FINENESS = 1 << 10 };
    double shares[MOST_CLASSES];
    ticks times[FIRST_OWN_CLASS] = {0};
    uint32_t classes = split_shares(split, mix, shares);
    for (uint32_t rest = classes; rest;) {
        unsigned to = take_class(&rest);
        times[to] = (ticks)(shares[to] * FINENESS);
    }
    struct mix result = mix_of_times(times, classes, (ticks)WHOLE_SHARE * FINENESS);
    result.is_one_stack = mix.is_one_stack;
    return result;
}
