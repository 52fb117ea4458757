/* Finds which of many intervals overlap a window, where they need not nest. The tree is implicit:
 * the intervals are sorted by begin, and a node holds only the latest end below it. It never
 * changes once built, so any number of threads may read it. A zeroed one is empty. */
#ifndef TVIEW_MODEL_INTERVALS_H
#define TVIEW_MODEL_INTERVALS_H

#include "model/time.h"

enum { INTERVAL_FAN_OUT_BITS = 3, INTERVAL_LEVELS = 64 / INTERVAL_FAN_OUT_BITS };

struct intervals {
    const char *items;
    size_t count;
    size_t item_size;
    uint32_t height;
    ticks *latest_ends[INTERVAL_LEVELS]; /* [n - 1] is level n; the items are level 0. */
};

/* Borrows the items. Each starts with a struct range, and they are sorted by its begin. */
struct intervals intervals_over(const void *items, size_t count, size_t item_size);
void intervals_free(struct intervals *intervals);

/* Counts the intervals that begin before `time`. */
size_t intervals_before(const struct intervals *intervals, ticks time);

/* The end that counts for overlaps: an empty interval overlaps the windows that hold its
 * instant. */
static inline ticks interval_reach(struct range span) {
    return LARGER(span.end, span.begin + 1);
}

/* Returns false to stop. */
typedef bool interval_handler(void *context, const void *item);

/* Calls the handler for each interval that overlaps the window, in order. Returns false if the
 * handler stopped. */
bool intervals_overlapping(const struct intervals *intervals, struct range window,
                           interval_handler *handle, void *context);

#endif
