#include "convert/core/clock_samples.h"

/* So many are kept for each doubling of a channel's count. */
enum { SAMPLES_PER_DOUBLING = 64 };

struct sample {
    uint64_t channel;
    uint64_t time;
    uint32_t ordinal;
    uint32_t clock;
    enum clock_event event;
};

struct clock_samples {
    ARRAY(struct sample) kept;
    struct map counts; /* By channel, process and event: the lane, and how many it has had. */
    struct map
        shared; /* The channels that several threads of a process use, in an unknown order. */
};

struct clock_samples *clock_samples_new(void) {
    return memory_new(1, sizeof(struct clock_samples));
}

void clock_samples_add(struct clock_samples *samples, const struct converted_lane *lane,
                       uint64_t channel, enum clock_event event, uint64_t time) {
    const struct process *process = lane->process;
    uint64_t key = channel + map_pair(process->number, event);
    uint64_t before = map_get(&samples->counts, key);
    uint32_t ordinal = before == MAP_ABSENT ? 0 : (uint32_t)before + 1;
    if (before != MAP_ABSENT && before >> 32 != lane->id)
        map_put(&samples->shared, channel, 0);
    map_put(&samples->counts, key, map_pair(lane->id, ordinal));
    uint32_t stride = 1;
    while (ordinal / stride >= 2 * SAMPLES_PER_DOUBLING)
        stride *= 2;
    if (ordinal % stride == 0)
        array_push(&samples->kept,
                   (struct sample){channel, time + (uint64_t)process->logged->header.to_wall_clock,
                                   ordinal, process->clock, event});
}

static int compare_operations(const struct sample *a, const struct sample *b) {
    return a->channel != b->channel ? COMPARE(a->channel, b->channel)
                                    : COMPARE(a->ordinal, b->ordinal);
}

static int compare_samples(const void *left, const void *right) {
    const struct sample *a = left;
    const struct sample *b = right;
    int order = compare_operations(a, b);
    return order ? order : COMPARE(a->clock, b->clock);
}

/* Each member is set against the first clock only, so a collective's bounds grow with its size. */
static void bound_operation(const struct sample *first, const struct sample *end,
                            clock_bound_list *bounds) {
    const struct sample *last_cause = NULL;
    const struct sample *first_effect = NULL;
    const struct sample *next = first;
    for (; next < end && next->clock == first->clock; next++) {
        if (next->event == CAUSE && (!last_cause || next->time > last_cause->time))
            last_cause = next;
        if (next->event == EFFECT && (!first_effect || next->time < first_effect->time))
            first_effect = next;
    }
    for (; next < end; next++) {
        const struct sample *other = next->event == EFFECT ? last_cause : first_effect;
        if (other)
            array_push(bounds, (struct clock_bound){{first->clock, next->clock},
                                                    other->time,
                                                    (int64_t)(next->time - other->time),
                                                    next->event == EFFECT});
    }
}

static int compare_bounds(const void *left, const void *right) {
    const uint32_t *a = ((const struct clock_bound *)left)->clocks;
    const uint32_t *b = ((const struct clock_bound *)right)->clocks;
    return COMPARE(map_pair(a[0], a[1]), map_pair(b[0], b[1]));
}

clock_bound_list clock_samples_finish(struct clock_samples *samples) {
    clock_bound_list bounds = {0};
    array_sort(&samples->kept, compare_samples);
    const struct sample *all = samples->kept.items;
    for (size_t first = 0, end = 0; first < samples->kept.count; first = end) {
        while (end < samples->kept.count && compare_operations(&all[first], &all[end]) == 0)
            end++;
        if (map_get(&samples->shared, all[first].channel) == MAP_ABSENT)
            bound_operation(&all[first], &all[end], &bounds);
    }
    array_sort(&bounds, compare_bounds);
    array_free(&samples->kept);
    map_free(&samples->counts);
    map_free(&samples->shared);
    free(samples);
    return bounds;
}
