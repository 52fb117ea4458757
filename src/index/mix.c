#include "index/mix.h"

#include <math.h>

/* Rounding the running sum keeps the whole exact. */
static struct mix mix_of_times(const ticks times[FIRST_OWN_CLASS], uint32_t classes, ticks whole) {
    struct mix mix = {.classes = (uint16_t)classes};
    double scale = WHOLE_SHARE / (double)LARGER(whole, 1);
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
    ticks whole = 0;
    uint32_t classes = 0;
    for (const struct total *total = totals; total < totals + count; total++) {
        unsigned class_id = class_of_path(classifier, total->path);
        times[class_id] += total->time;
        whole += total->time;
        classes |= (uint32_t)(total->time > 0) << class_id;
    }
    struct mix mix = mix_of_times(times, classes, whole);
    mix.is_one_stack = count == 1;
    return mix;
}

struct mix mix_mapped(struct mix mix, const uint8_t becomes[FIRST_OWN_CLASS]) {
    ticks times[FIRST_OWN_CLASS] = {0};
    uint32_t classes = 0;
    const uint8_t *share = mix.shares;
    for (uint32_t rest = mix.classes; rest; share++) {
        unsigned class_id = becomes[take_class(&rest)];
        if (class_id == CLASS_SPLIT)
            return (struct mix){.is_one_stack = mix.is_one_stack};
        times[class_id] += *share;
        classes |= 1U << class_id;
    }
    struct mix mapped = mix_of_times(times, classes, WHOLE_SHARE);
    mapped.is_one_stack = mix.is_one_stack;
    return mapped;
}
