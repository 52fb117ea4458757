/* Draws the bands, and the calls in them that are wide enough to show singly. */
#include "render/timeline/band_painter.h"

#include "base/text/names.h"

/* In characters, and in units. */
enum { SHORTEST_NAME = 3, NARROWEST_WITH_EDGE = 4 };

void draw_name(const struct band_painter *painter, struct area area, const char *name,
               struct paint paint) {
    const struct surface *surface = &painter->display->surface;
    int inset = surface->is_terminal ? 1 : surface->character_width / 2;
    int room = area.width - (surface->is_terminal ? inset : 2 * inset);
    if (area.height < surface->line_height - surface->line_height / 4 ||
        room < SHORTEST_NAME * surface->character_width)
        return;
    buffer fitted = {0};
    name_fit(name, room / surface->character_width, &fitted);
    int y = layout_text_y(&painter->timeline->layout, painter->band);
    if (fitted.count > 0)
        display_text(painter->display, area.x + inset, y, room, buffer_text(&fitted), paint)
            ->on_paint = paint_is_bar(paint);
    array_free(&fitted);
}

static struct paint paint_at(const struct band_painter *painter, const struct stretch *stretch,
                             uint32_t bin) {
    const struct timeline *timeline = painter->timeline;
    struct paint paint = timeline->palette.paints[stretch->class_id];
    const float *waiting = columns_waiting(&painter->survey->columns, stretch->class_id);
    if (stretch->region != NONE && !timeline->palette.by_function) {
        paint.shade = timeline->styles.paints[stretch->region].shade;
        paint.custom = timeline->styles.paints[stretch->region].custom;
    }
    paint.faded = column_is_off_path(painter, bin);
    return waiting && waiting[bin] > 0.5F ? wait_paint(paint) : paint;
}

static void draw_boxes(const struct band_painter *painter, const struct stretch *stretch) {
    for (uint32_t first = stretch->first, end; first < stretch->end; first = end) {
        struct paint paint = paint_at(painter, stretch, first);
        for (end = first + 1; end < stretch->end; end++) {
            struct paint next = paint_at(painter, stretch, end);
            if (next.role != paint.role || next.faded != paint.faded)
                break;
        }
        display_add(painter->display, ITEM_BOX, area_of(painter, first, end), paint);
    }
}

/* A call has one name, also where part of it waits. */
static void draw_edge_and_name(const struct band_painter *painter, const struct stretch *stretch) {
    const struct layout *layout = &painter->timeline->layout;
    const char *name =
        painter->timeline->trace->definitions->regions.items[stretch->region].short_name;
    struct area area = area_of(painter, stretch->first, stretch->end);
    if (stretch->first > 0 && area.width >= NARROWEST_WITH_EDGE &&
        2 * area.height > layout->surface.line_height)
        display_add(painter->display, ITEM_EDGE, area, paint_at(painter, stretch, stretch->first))
            ->on_paint = true;
    /* What lies under the middle of the name decides its colour. */
    int name_width =
        display_text_width(painter->display, (int)strnlen(name, layout->bins.count) + 1);
    uint32_t middle = layout_bin_at(layout, area.x + SMALLER(name_width, area.width) / 2);
    draw_name(painter, area, name, paint_at(painter, stretch, SMALLER(middle, stretch->end - 1)));
}

static void draw_band(const struct band_painter *painter) {
    const struct timeline *timeline = painter->timeline;
    struct area area = area_of(painter, 0, timeline->layout.bins.count);
    if (!is_stack_band(timeline, painter->band))
        display_add(painter->display, ITEM_BOX, area, paint_of(ROLE_LANE));
    draw_gaps(painter, &timeline->rows.list.items[painter->band->first_row]);
    draw_stacks(painter);
    array_each(stretch, &painter->survey->columns.stretches)
        if (stretch->class_id != CLASS_IDLE)
            draw_boxes(painter, stretch);
    draw_path_strips(painter);
    draw_marks(painter);
    array_each(stretch, &painter->survey->columns.stretches)
        if (stretch->class_id != CLASS_IDLE && stretch->region != NONE)
            draw_edge_and_name(painter, stretch);
    const struct band *next = painter->band + 1;
    if (timeline->layout.surface.is_terminal && next <= array_last(&timeline->layout.bands) &&
        next->y == area.y + area.height)
        display_add(painter->display, ITEM_SEAM, area, paint_of(ROLE_NONE));
}

void draw_bars(const struct timeline *timeline, struct display *display) {
    for (size_t band = 0; band < timeline->layout.bands.count; band++)
        draw_band(&(struct band_painter){timeline, display, &timeline->layout.bands.items[band],
                                         &timeline->survey.bands.items[band]});
}
