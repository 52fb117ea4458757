/* The strips under the lanes: messages sent, and bytes of I/O, over time. */
#include "render/timeline/parts.h"

static void draw_strip(const struct layout *layout, struct area strip, const double *amounts,
                       const char *name, struct paint paint, struct display *display) {
    if (strip.height == 0)
        return;
    double most = 0;
    for (uint32_t bin = 0; bin < layout->bins.count; bin++)
        most = LARGER(most, amounts[bin]);
    for (uint32_t bin = 0; bin < layout->bins.count; bin++) {
        struct area area = layout_area(layout, bin, bin + 1, strip.y, strip.height);
        if (amounts[bin] > 0)
            display_add(display, ITEM_LEVEL, area, paint)->level = (float)(amounts[bin] / most);
    }
    int y = strip.y + strip.height - layout->surface.line_height;
    struct pen pen = {display, layout->margin, y, layout->plot.x};
    pen_write(&pen, ROLE_DIM, "  %s", name);
}

void draw_strips(const struct timeline *timeline, struct display *display) {
    const struct layout *layout = &timeline->layout;
    draw_strip(layout, layout->density, timeline->survey.sends, "messages", paint_of(ROLE_DENSITY),
               display);
    draw_strip(layout, layout->io_strip, timeline->survey.io_bytes, "I/O bytes",
               group_paint(GROUP_IO), display);
}
