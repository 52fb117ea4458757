#include "model/overlay.h"

#include "base/memory.h"
#include "base/search.h"

#include <stdlib.h>

enum { ITEMS_PER_SUM = 8 };

static struct range span_at(const struct overlay *overlay, size_t index) {
    return *(const struct range *)(const void *)(overlay->items + index * overlay->item_size);
}

struct overlay overlay_over(const void *items, size_t count, size_t item_size) {
    struct overlay overlay = {items, count, item_size, NULL};
    if (count == 0)
        return overlay;
    overlay.sums = memory_new(count / ITEMS_PER_SUM + 1, sizeof *overlay.sums);
    ticks sum = 0;
    for (size_t done = 1; done <= count; done++) {
        sum += range_length(span_at(&overlay, done - 1));
        if (done % ITEMS_PER_SUM == 0)
            overlay.sums[done / ITEMS_PER_SUM] = sum;
    }
    return overlay;
}

void overlay_free(struct overlay *overlay) {
    free(overlay->sums);
    *overlay = (struct overlay){0};
}

size_t overlay_first_after(const struct overlay *overlay, ticks time) {
    return count_while(i, overlay->count, span_at(overlay, i).end <= time);
}

ticks overlay_time_before(const struct overlay *overlay, ticks time) {
    if (overlay->count == 0)
        return 0;
    size_t next = overlay_first_after(overlay, time);
    ticks sum = overlay->sums[next / ITEMS_PER_SUM];
    for (size_t i = next - next % ITEMS_PER_SUM; i <= next && i < overlay->count; i++)
        sum += range_overlap(span_at(overlay, i), (struct range){0, time});
    return sum;
}

void overlay_add_to_bins(const struct overlay *overlay, const ticks *edges, uint32_t bins,
                         ticks *times) {
    size_t next = overlay_first_after(overlay, edges[0]);
    if (overlay_first_after(overlay, edges[bins]) - next > (size_t)ITEMS_PER_SUM * bins) {
        ticks before = overlay_time_before(overlay, edges[0]);
        for (uint32_t bin = 0; bin < bins; bin++) {
            ticks through = overlay_time_before(overlay, edges[bin + 1]);
            times[bin] += through - before;
            before = through;
        }
        return;
    }
    for (uint32_t bin = 0; bin < bins && next < overlay->count;) {
        struct range span = span_at(overlay, next);
        times[bin] += range_overlap(span, (struct range){edges[bin], edges[bin + 1]});
        if (span.end <= edges[bin + 1])
            next++;
        else
            bin++;
    }
}
