#include "index/gpu/launch_correlation.h"

static int compare_links(const void *left, const void *right) {
    const struct launch_end *a = left;
    const struct launch_end *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number) : COMPARE(a->partner, b->partner);
}

bool launches_correlate(launch_ends *launches, const launch_ends *kernels) {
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
    array_sort(&links, compare_links);
    map_free(&by_correlation);
    array_free(launches);
    *launches = links;
    return true;
}
