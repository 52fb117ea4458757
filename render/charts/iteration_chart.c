/* The iterations under the timeline's axis, each as tall as it is long. The table has the longest
 * first. */
#include "render/charts/graphics.h"

#include "analysis/iterations/iterations.h"

#include <math.h>

enum { NARROWEST_WITH_GAP = 4 };

/* Left and right follow time; up and down go to the next longer and shorter iteration. */
uint32_t iterations_step(const struct table *table, uint32_t row, enum arrow arrow) {
    if (arrow == ARROW_UP)
        return row - (row > 0);
    if (arrow == ARROW_DOWN)
        return row + (row + 1 < table->rows.count);
    double sign = arrow == ARROW_RIGHT ? 1 : -1;
    double here = table_value(table, row, ITERATION_NUMBER);
    double least = INFINITY;
    uint32_t nearest = row;
    for (uint32_t other = 0; other < table->rows.count; other++) {
        double distance = sign * (table_value(table, other, ITERATION_NUMBER) - here);
        if (distance > 0 && distance < least) {
            least = distance;
            nearest = other;
        }
    }
    return nearest;
}

static struct paint paint_of_row(const struct stored_row *row) {
    if (row->cells[ITERATION_IS_SLOW].number)
        return paint_of(ROLE_WARNING);
    return paint_of(row->cells[ITERATION_IS_PERIODIC].number ? ROLE_DENSITY : ROLE_PLOT);
}

static struct area bar_area(const struct chart_scene *scene, size_t row, struct area plot) {
    const struct layout *layout = &scene->timeline->layout;
    struct range window = layout->bins.window;
    struct range span = scene->chart->table.rows.items[row].target.span;
    int left = (int)lrint(layout_x_of_time(layout, LARGER(span.begin, window.begin)));
    int right = (int)lrint(layout_x_of_time(layout, SMALLER(span.end, window.end)));
    left = SMALLER(left, plot.x + plot.width - 1);
    int width = right - left - (right - left >= NARROWEST_WITH_GAP);
    return (struct area){left, plot.y, LARGER(width, 1), plot.height};
}

static void draw_caption(const struct chart_scene *scene, struct area area) {
    const struct table *table = &scene->chart->table;
    buffer caption = {0};
    iterations_caption(table, &caption);
    struct pen pen = scene_pen(scene, area);
    pen_write(&pen, ROLE_TEXT, "%s", buffer_text(&caption));
    array_free(&caption);
    pen.x += scene_width(scene, 2);
    bool has_slow = false;
    bool has_periodic = false;
    array_each(row, &table->rows) {
        has_slow |= row->cells[ITERATION_IS_SLOW].number != 0;
        has_periodic |= row->cells[ITERATION_IS_PERIODIC].number != 0;
    }
    if (has_slow)
        pen_key(&pen, paint_of(ROLE_WARNING), "slow");
    if (has_periodic)
        pen_key(&pen, paint_of(ROLE_DENSITY), "periodic");
}

void draw_iterations(const struct chart_scene *scene, struct area area) {
    const struct table *table = &scene->chart->table;
    const struct area *lanes = &scene->timeline->layout.plot;
    int line = scene_line(scene);
    struct area plot = {lanes->x, area.y, lanes->width, area.height};
    if (plot.height >= line + scene_row_height(scene)) {
        draw_caption(scene, area);
        plot.y += scene_row_height(scene);
        plot.height -= scene_row_height(scene);
    }
    display_add(scene->display, ITEM_BOX, plot, paint_of(ROLE_LANE));
    double longest = table_value(table, 0, ITERATION_DURATION);
    /* Where several share a column, the longest is drawn last. */
    for (size_t row = table->rows.count; row-- > 0 && longest > 0;)
        display_add(scene->display, ITEM_LEVEL, bar_area(scene, row, plot),
                    paint_of_row(&table->rows.items[row]))
            ->level = (float)(table_value(table, row, ITERATION_DURATION) / longest);
    scene_highlight_column(scene, bar_area(scene, scene_row(scene), plot));
    scene_label_scale(scene, plot, format_duration(longest).text, "0");
}
