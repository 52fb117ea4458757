/* A window cut into columns of equal length, to the tick. */
#ifndef TVIEW_INDEX_QUERY_BINS_H
#define TVIEW_INDEX_QUERY_BINS_H

#include "base/memory.h"
#include "model/time.h"

struct bins {
    struct range window;
    uint32_t count; /* At least 1, and at most the window's length: no bin is empty. */
};

static inline struct bins bins_of(struct range window, uint32_t wanted) {
    return (struct bins){window, (uint32_t)CLAMP(range_length(window), 1, wanted)};
}

/* Where a bin begins; for `count`, where the window ends. */
static inline ticks bins_edge(const struct bins *bins, uint32_t bin) {
    uint128 scaled = (uint128)range_length(bins->window) * bin + bins->count - 1;
    return bins->window.begin + (ticks)(scaled / bins->count);
}

/* All edges, which are one more than the bins. The caller frees them. */
static inline ticks *bins_edges(const struct bins *bins) {
    ticks *edges = memory_new(bins->count + 1U, sizeof *edges);
    for (uint32_t bin = 0; bin <= bins->count; bin++)
        edges[bin] = bins_edge(bins, bin);
    return edges;
}

static inline struct range bins_range(const struct bins *bins, uint32_t bin) {
    return (struct range){bins_edge(bins, bin), bins_edge(bins, bin + 1)};
}

/* The bin of a time, or the nearest one. */
static inline uint32_t bins_find(const struct bins *bins, ticks time) {
    ticks inside = CLAMP(time, bins->window.begin, bins->window.end - 1);
    return (uint32_t)((uint128)(inside - bins->window.begin) * bins->count /
                      LARGER(range_length(bins->window), 1));
}

/* The width of the narrowest bin. A span that is no longer lies in at most two bins. */
static inline ticks bins_width(const struct bins *bins) {
    return range_length(bins->window) / bins->count;
}

#endif
