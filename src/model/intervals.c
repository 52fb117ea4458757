#include "model/intervals.h"

#include "base/memory.h"
#include "base/search.h"

enum { CHILDREN = 1 << INTERVAL_FAN_OUT_BITS };

struct overlap_search {
    const struct intervals *intervals;
    ticks begin;
    size_t last; /* The last item that begins before the window ends. */
    interval_handler *handle;
    void *context;
};

static const struct range *item_at(const struct intervals *intervals, size_t index) {
    return (const void *)(intervals->items + index * intervals->item_size);
}

static ticks latest_end(const struct intervals *intervals, uint32_t level, size_t index) {
    return level ? intervals->latest_ends[level - 1][index]
                 : interval_reach(*item_at(intervals, index));
}

struct intervals intervals_over(const void *items, size_t count, size_t item_size) {
    struct intervals intervals = {.items = items, .count = count, .item_size = item_size};
    for (size_t below = count; below > CHILDREN; intervals.height++) {
        size_t nodes = (below + CHILDREN - 1) / CHILDREN;
        ticks *ends = memory_new(nodes, sizeof *ends);
        for (size_t child = 0; child < below; child++) {
            ticks end = latest_end(&intervals, intervals.height, child);
            ends[child / CHILDREN] = LARGER(ends[child / CHILDREN], end);
        }
        intervals.latest_ends[intervals.height] = ends;
        below = nodes;
    }
    return intervals;
}

void intervals_free(struct intervals *intervals) {
    for (uint32_t level = 0; level < intervals->height; level++)
        free(intervals->latest_ends[level]);
    *intervals = (struct intervals){0};
}

size_t intervals_before(const struct intervals *intervals, ticks time) {
    return count_while(i, intervals->count, item_at(intervals, i)->begin < time);
}

/* Searches the children of a node of `level` + 1. */
static bool search_children(const struct overlap_search *search, uint32_t level, size_t parent) {
    size_t first = parent * CHILDREN;
    size_t last = SMALLER(first + CHILDREN - 1, search->last >> level * INTERVAL_FAN_OUT_BITS);
    for (size_t child = first; child <= last; child++) {
        if (latest_end(search->intervals, level, child) <= search->begin)
            continue;
        bool goes_on = level ? search_children(search, level - 1, child)
                             : search->handle(search->context, item_at(search->intervals, child));
        if (!goes_on)
            return false;
    }
    return true;
}

bool intervals_overlapping(const struct intervals *intervals, struct range window,
                           interval_handler *handle, void *context) {
    size_t begun = window.begin < window.end ? intervals_before(intervals, window.end) : 0;
    if (begun == 0)
        return true;
    struct overlap_search search = {intervals, window.begin, begun - 1, handle, context};
    return search_children(&search, intervals->height, 0);
}
