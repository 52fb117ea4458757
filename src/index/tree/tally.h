/* Sums per call path, with the cost of clearing and listing set by what was added. */
#ifndef TVIEW_INDEX_TREE_TALLY_H
#define TVIEW_INDEX_TREE_TALLY_H

#include "base/array.h"
#include "model/time.h"

struct total {
    ticks time;     /* Spent with exactly this stack: exclusive time. */
    ticks longest;  /* Of the calls that end here, their whole length counted. */
    uint64_t calls; /* That begin here. */
    uint32_t path;
};

/* A zeroed tally is empty. */
struct tally {
    ARRAY(struct total) totals; /* In the order in which the paths first came. */
    index_array position;       /* By path; believed only if the total there agrees. */
};

struct total *tally_insert(struct tally *tally, uint32_t path);

/* The path's total, which starts at zero. Valid until the next call. */
static inline struct total *tally_at(struct tally *tally, uint32_t path) {
    if (path < tally->position.count) {
        uint32_t position = tally->position.items[path];
        if (position < tally->totals.count && tally->totals.items[position].path == path)
            return &tally->totals.items[position];
    }
    return tally_insert(tally, path);
}

static inline void tally_add(struct tally *tally, const struct total *more) {
    struct total *total = tally_at(tally, more->path);
    total->time += more->time;
    total->calls += more->calls;
    total->longest = LARGER(total->longest, more->longest);
}

static inline void tally_clear(struct tally *tally) {
    tally->totals.count = 0;
}

void tally_free(struct tally *tally);

#endif
