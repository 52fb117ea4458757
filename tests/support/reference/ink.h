/* Draws a timeline, and measures on the finished pixels or cells how much of each band a group has.
 */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_INK_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_INK_H

#include "render/timeline/timeline.h"

struct shares {
    double
        of[MOST_CLASSES]; /* A group's waits count for it. Functions are measured in cells only. */
    double waiting;       /* Measured in cells only. */
};

struct drawing {
    struct timeline *timeline;
    struct display display;
    struct shares *bands;
    struct shares overview; /* Only cells have that strip. */
};

/* Message lines are left out. `in_cells` takes the size in cells, and else it is in pixels. */
struct drawing draw_and_measure(const struct trace *trace, struct view view, bool in_cells,
                                int width, int height);
void drawing_free(struct drawing *drawing);

#endif
