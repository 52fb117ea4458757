/* The time axis. Far into a run, ticks are labelled as offsets from a round time at the left. */
#include "render/timeline/parts.h"

#include "base/text/text.h"

#include <stdio.h>

enum { CHARACTERS_PER_TICK = 12, LONGEST_PLAIN_LABEL = 1000 };

struct scale {
    long double step; /* Seconds. */
    int exponent;     /* The power of ten of the step's last digit. */
};

static struct scale round_step(long double least) {
    int exponent = (int)floorl(log10l(least));
    long double power = powl(10, exponent);
    if (5 * power < least)
        return (struct scale){10 * power, exponent + 1};
    return (struct scale){(2 * power < least ? 5 : power < least ? 2 : 1) * power, exponent};
}

/* In the unit that suits `largest`. */
static struct short_text tick_label(long double seconds, long double largest, struct scale scale,
                                    bool is_offset) {
    static const char *const units[] = {"s", "ms", "µs", "ns"};
    int unit = 0;
    while (unit < 3 && largest * powl(1000, unit) < 1)
        unit++;
    struct short_text label;
    int decimals = CLAMP(-scale.exponent - 3 * unit, 0, 15);
    snprintf(label.text, sizeof label.text, "%s%.*Lf %s", is_offset ? "+" : "", decimals,
             seconds * powl(1000, unit), units[unit]);
    return label;
}

static void draw_tick(const struct layout *layout, int x, const char *label, bool with_grid,
                      struct display *display) {
    const struct surface *surface = &layout->surface;
    int right = layout->plot.x + layout->plot.width;
    int bottom = layout->plot.y + (with_grid && !surface->is_terminal ? layout->plot.height : 0);
    display_add(display, ITEM_EDGE, (struct area){x, layout->axis_y, 1, bottom - layout->axis_y},
                paint_of(surface->is_terminal ? ROLE_DIM : ROLE_GRID));
    int left = x + (surface->is_terminal ? 1 : surface->character_width / 2);
    if (left + display_text_width(display, text_width(label)) <= right + layout->margin)
        display_text(display, left, layout->axis_y, surface->width, label, paint_of(ROLE_DIM));
}

void draw_axis(const struct timeline *timeline, bool with_grid, struct display *display) {
    const struct layout *layout = &timeline->layout;
    struct range window = layout->bins.window;
    long double per_second = (long double)timeline->trace->definitions->ticks_per_second;
    ticks zero = SMALLER(trace_range(timeline->trace).begin, window.begin);
    long double begin = (long double)(window.begin - zero) / per_second;
    long double span = (long double)range_length(window) / per_second;
    long double least =
        span * display_text_width(display, CHARACTERS_PER_TICK) / layout->plot.width;
    struct scale scale = round_step(fmaxl(least, 1 / per_second));

    long double base = 0;
    bool is_offset = (begin + span) / scale.step > LONGEST_PLAIN_LABEL;
    if (is_offset) {
        int exponent = scale.exponent + 2;
        base = floorl(begin / powl(10, exponent)) * powl(10, exponent);
        struct pen pen = {display, layout->margin, layout->axis_y, layout->plot.x};
        struct short_text label = tick_label(base, 1, (struct scale){0, exponent}, false);
        pen_write(&pen, ROLE_DIM, "%s%s",
                  pen_has_room(&pen, text_width(label.text) + 3) ? "  " : "", label.text);
    }
    long long first = llrintl(ceill((begin - base) / scale.step - 1e-6L));
    for (long long tick = first; tick < first + layout->plot.width; tick++) {
        long double offset = (long double)tick * scale.step;
        int x = layout->plot.x + (int)((base + offset - begin) / span * layout->plot.width + 1e-3L);
        if (x >= layout->plot.x + layout->plot.width)
            break;
        draw_tick(layout, x, tick_label(offset, begin + span - base, scale, is_offset).text,
                  with_grid, display);
    }
}
