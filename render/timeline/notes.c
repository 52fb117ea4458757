/* The line above the axis: the trace's markers, the user's marks, and the ruler. */
#include "render/timeline/parts.h"

#include "base/text/text.h"

#include <stdio.h>

static void draw_flag(const struct layout *layout, ticks time, ticks until, const char *text,
                      enum role role, struct display *display) {
    int x = layout_x_of_instant(layout, time);
    int end = until < layout->bins.window.end ? layout_x_of_instant(layout, until)
                                              : layout->plot.x + layout->plot.width;
    struct pen pen = {display, x, layout->notes_y,
                      LARGER(end, x + layout->surface.character_width)};
    pen_write(&pen, role, "◆%s", text);
    if (!layout->surface.is_terminal)
        display_add(display, ITEM_EDGE, (struct area){x, layout->plot.y, 1, layout->plot.height},
                    paint_of(role));
}

static void draw_markers(const struct timeline *timeline, struct display *display) {
    const struct layout *layout = &timeline->layout;
    struct range window = layout->bins.window;
    const struct marker *end = timeline->markers.items + timeline->markers.count;
    array_each(marker, &timeline->markers) {
        if (marker->time >= window.end || marker->time + marker->duration < window.begin)
            continue;
        ticks next = marker + 1 < end ? marker[1].time : UINT64_MAX;
        if (next < window.end &&
            bins_find(&layout->bins, next) == bins_find(&layout->bins, marker->time))
            continue; /* The next one would cover it. */
        draw_flag(layout, marker->time, next, marker->text, ROLE_WARNING, display);
    }
}

static void draw_ruler(const struct timeline *timeline, const struct view *view,
                       struct display *display) {
    const struct layout *layout = &timeline->layout;
    struct range span = {SMALLER(view->ruler, view->cursor.time),
                         LARGER(view->ruler, view->cursor.time)};
    struct pen pen = {display, layout->margin, layout->notes_y, layout->plot.x - 1};
    pen_write(&pen, ROLE_ACCENT, "  ↔ %s",
              format_duration(seconds_of(timeline->trace->definitions, range_length(span))).text)
        ->bold = true;
    if (span.end < layout->bins.window.begin || span.begin >= layout->bins.window.end)
        return;
    int left = layout_x_of_instant(layout, span.begin);
    int inset = layout->surface.is_terminal ? 0 : layout->surface.line_height * 2 / 5;
    struct area area = {left, layout->notes_y + inset,
                        layout_x_of_instant(layout, span.end) - left + 1,
                        layout->surface.line_height - 2 * inset};
    display_add(display, ITEM_BOX, area, paint_of(ROLE_ACCENT));
}

void draw_notes(const struct timeline *timeline, const struct view *view, struct display *display) {
    const struct layout *layout = &timeline->layout;
    if (layout->notes_y == NOT_SHOWN)
        return;
    if (timeline->markers.count > 0)
        draw_markers(timeline, display);
    if (view->has_ruler)
        draw_ruler(timeline, view, display);
    for (uint32_t mark = 0; mark < view->mark_count; mark++)
        if (range_holds(layout->bins.window, view->marks[mark]))
            draw_flag(layout, view->marks[mark], UINT64_MAX, format_integer(mark + 1).text,
                      ROLE_ACCENT, display);
}
