/* Sums of time and calls per call path. Clearing and listing cost only as much as was added. */
#ifndef TVIEW_INDEX_TREE_PATH_TOTALS_H
#define TVIEW_INDEX_TREE_PATH_TOTALS_H

#include "base/array.h"
#include "model/time.h"

struct total {
    ticks time;     /* Spent with exactly this stack: exclusive time. */
    ticks longest;  /* The longest call that ends here, at its full length. */
    uint64_t calls; /* The calls that begin here. */
    uint32_t path;
    uint32_t unused;
};

/* A zeroed struct is empty. */
struct path_totals {
    ARRAY(struct total) totals; /* In the order in which the paths first came. */
    index_array position;       /* By path; valid only if the total there has that path. */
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
