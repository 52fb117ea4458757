/* Intervals of one lane that do not overlap, with running sums: the time that they cover in any
 * range costs two searches. It never changes once built. A zeroed one is empty. */
#ifndef TVIEW_MODEL_OVERLAY_H
#define TVIEW_MODEL_OVERLAY_H

#include "model/time.h"

struct overlay {
    const char *items;
    size_t count;
    size_t item_size;
    ticks *sums; /* The total length before every ITEMS_PER_SUM-th item. */
};

/* Borrows the items. Each starts with a struct range, and they are in order. */
struct overlay overlay_over(const void *items, size_t count, size_t item_size);
void overlay_free(struct overlay *overlay);

/* The first item that ends after `time`, or the count. */
size_t overlay_first_after(const struct overlay *overlay, ticks time);

ticks overlay_time_before(const struct overlay *overlay, ticks time);

/* Adds the time covered in each bin. There is one edge more than there are bins. */
void overlay_add_to_bins(const struct overlay *overlay, const ticks *edges, uint32_t bins,
                         ticks *times);

static inline ticks overlay_time_in(const struct overlay *overlay, struct range range) {
    return overlay_time_before(overlay, range.end) - overlay_time_before(overlay, range.begin);
}

#endif
