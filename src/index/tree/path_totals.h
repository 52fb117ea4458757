/* Sums per call path, with the cost of clearing and listing set by what was added. */
#ifndef TVIEW_INDEX_TREE_PATH_TOTALS_H
#define TVIEW_INDEX_TREE_PATH_TOTALS_H

#include "base/array.h"
#include "model/time.h"

struct total {
    ticks time;     /* Spent with exactly this stack: exclusive time. */
    ticks longest;  /* Of the calls that end here, their whole length counted. */
    uint64_t calls; /* That begin here. */
    uint32_t path;
    uint32_t unused;
};

/* A zeroed path totals is empty. */
struct path_totals {
    ARRAY(struct total) totals; /* In the order in which the paths first came. */
    index_array position;       /* By path; believed only if the total there agrees. */
};

struct total *path_totals_insert(struct path_totals *totals, uint32_t path);

/* The path's total, which starts at zero. Valid until the next call. */
static inline struct total *path_totals_at(struct path_totals *totals, uint32_t path) {
    if (path < totals->position.count) {
        uint32_t position = totals->position.items[path];
        if (position < totals->totals.count && totals->totals.items[position].path == path)
            return &totals->totals.items[position];
    }
    return path_totals_insert(totals, path);
}

static inline void path_totals_add(struct path_totals *totals, const struct total *more) {
    struct total *total = path_totals_at(totals, more->path);
    total->time += more->time;
    total->calls += more->calls;
    total->longest = LARGER(total->longest, more->longest);
}

static inline void path_totals_clear(struct path_totals *totals) {
    totals->totals.count = 0;
}

void path_totals_free(struct path_totals *totals);

#endif
