#include "index/gpu/launch_pairing.h"

/* The best first. */
enum clue { CLUE_CALL_SITE, CLUE_STREAM, CLUE_NAME, CLUE_NONE, CLUES };

static bool find_clue(const struct launch_end *end, enum clue clue, uint64_t *value) {
    switch (clue) {
    case CLUE_CALL_SITE:
        *value = end->clues.call_site;
        return *value != NO_CALL_SITE;
    case CLUE_STREAM:
        *value = end->clues.stream;
        return *value != NONE;
    case CLUE_NAME:
        *value = end->kernel;
        return *value != NONE;
    default:
        *value = 0;
        return true;
    }
}

/* An OpenMP target region may have a kernel of quite another name. */
static void forget_unknown_names(launch_ends *launches, const launch_ends *kernels) {
    struct map names = {0};
    array_each(kernel, kernels)
        map_add(&names, kernel->kernel, 0);
    array_each(launch, launches)
        if (map_index(&names, launch->kernel) == NONE)
            launch->kernel = NONE;
    map_free(&names);
}

static void form_sets(launch_ends *launches, launch_ends *kernels) {
    struct map sets[CLUES] = {0};
    uint32_t count = 0;
    uint64_t value = 0;
    array_each(launch, launches) {
        enum clue clue = 0;
        while (!find_clue(launch, clue, &value))
            clue++;
        count += map_add(&sets[clue], value, count);
        launch->set = map_index(&sets[clue], value);
    }
    array_each(kernel, kernels) {
        kernel->set = NONE;
        for (enum clue clue = 0; clue < CLUES && kernel->set == NONE; clue++)
            if (find_clue(kernel, clue, &value))
                kernel->set = map_index(&sets[clue], value);
    }
    for (enum clue clue = 0; clue < CLUES; clue++)
        map_free(&sets[clue]);
}

static int compare_by_set(const void *left, const void *right) {
    const struct launch_end *a = left;
    const struct launch_end *b = right;
    if (a->set != b->set)
        return COMPARE(a->set, b->set);
    return a->span.begin != b->span.begin ? COMPARE(a->span.begin, b->span.begin)
                                          : COMPARE(a->number, b->number);
}

static int compare_numbers(const void *left, const void *right) {
    const struct launch_end *a = left;
    const struct launch_end *b = right;
    return COMPARE(map_pair(a->number, a->partner), map_pair(b->number, b->partner));
}

static bool contradicts(const struct launch_end *launch, const struct launch_end *kernel) {
    return launch->span.begin > kernel->span.begin ||
           (launch->kernel != NONE && launch->kernel != kernel->kernel) ||
           (launch->clues.stream != NONE && launch->clues.stream != kernel->lane);
}

static void pair_set(struct launch_end *launches, const struct launch_end *kernels, size_t count) {
    bool one_stream = true;
    for (size_t i = 0; i < count; i++) {
        if (contradicts(&launches[i], &kernels[i]))
            return;
        one_stream &= kernels[i].lane == kernels[0].lane;
    }
    /* A pair is sure if order is kept on both sides of it: because the earlier kernels had begun
     * before the next launch, or because one stream got the launches one after another. */
    bool sure_before = true;
    ticks latest_end = 0;
    for (size_t i = 0; i < count; i++) {
        latest_end = LARGER(latest_end, launches[i].span.end);
        bool sure_after = i + 1 == count || kernels[i].span.begin < launches[i + 1].span.begin ||
                          (one_stream && latest_end <= launches[i + 1].span.begin);
        if (sure_before && sure_after)
            launches[i].partner = kernels[i].number;
        sure_before = sure_after;
    }
}

static size_t end_of_set(const launch_ends *ends, size_t first, uint32_t set) {
    while (first < ends->count && ends->items[first].set == set)
        first++;
    return first;
}

static void number(launch_ends *ends) {
    for (uint32_t i = 0; i < ends->count; i++) {
        ends->items[i].number = i;
        ends->items[i].partner = NONE;
    }
}

/* Returns false, with nothing done, if the launches have no correlation numbers. */
static bool pair_by_correlation(launch_ends *launches, const launch_ends *kernels) {
    struct map by_correlation = {0};
    for (uint32_t i = 0; i < launches->count; i++) {
        uint64_t correlation = launches->items[i].correlation;
        /* One that comes round again says nothing. */
        if (correlation && !map_add(&by_correlation, correlation, i))
            map_put(&by_correlation, correlation, NONE);
    }
    if (by_correlation.count == 0)
        return false;
    launch_ends links = {0};
    for (uint32_t i = 0; i < kernels->count; i++) {
        const struct launch_end *kernel = &kernels->items[i];
        uint32_t launch = map_index(&by_correlation, kernel->correlation);
        if (launch == NONE || launches->items[launch].span.begin > kernel->span.begin)
            continue;
        array_push(&links, launches->items[launch]);
        array_last(&links)->number = launch;
        array_last(&links)->partner = i;
    }
    array_sort(&links, compare_numbers);
    map_free(&by_correlation);
    array_free(launches);
    *launches = links;
    return true;
}

void launches_pair(launch_ends *launches, launch_ends *kernels) {
    if (pair_by_correlation(launches, kernels))
        return;
    number(launches);
    number(kernels);
    forget_unknown_names(launches, kernels);
    form_sets(launches, kernels);
    array_sort(launches, compare_by_set);
    array_sort(kernels, compare_by_set);
    size_t kernel = 0;
    for (size_t launch = 0; launch < launches->count;) {
        uint32_t set = launches->items[launch].set;
        size_t launches_end = end_of_set(launches, launch, set);
        size_t kernels_end = end_of_set(kernels, kernel, set);
        if (launches_end - launch == kernels_end - kernel)
            pair_set(launches->items + launch, kernels->items + kernel, launches_end - launch);
        launch = launches_end;
        kernel = kernels_end;
    }
    array_sort(launches, compare_numbers);
    array_sort(kernels, compare_numbers);
}
