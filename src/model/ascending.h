/* Binary search among items that are sorted by one of their times. */
#ifndef TVIEW_MODEL_ASCENDING_H
#define TVIEW_MODEL_ASCENDING_H

#include "model/time.h"

#include <string.h>

/* Counts the items whose time, `offset` bytes into each item, is at most `time`. */
static inline size_t count_until(const void *items, size_t count, size_t item_size, size_t offset,
                                 ticks time) {
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        ticks field; /* Some items are packed, so it may not be aligned. */
        memcpy(&field, (const char *)items + middle * item_size + offset, sizeof field);
        if (field <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* count_until for an ARRAY, and a field such as `span.end`. */
#define array_count_until(array, field, time)                                                      \
    count_until((array)->items, (array)->count, sizeof *(array)->items,                            \
                offsetof(__typeof__(*(array)->items), field), time)

#endif
