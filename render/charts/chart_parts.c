#include "render/charts/chart_parts.h"

#include "base/text/text.h"

#include <math.h>

uint32_t scene_row(const struct chart_scene *scene) {
    return (uint32_t)SMALLER(scene->view->chart.row, LARGER(scene->chart->table.rows.count, 1) - 1);
}

uint32_t chart_scroll(struct chart *chart, uint32_t row, uint32_t page, size_t count) {
    chart->page = page = LARGER(page, 1);
    chart->first_row = (uint32_t)SMALLER(chart->first_row, count - SMALLER(count, page));
    chart->first_row = CLAMP(chart->first_row, row + 1 - SMALLER(row + 1, page), row);
    return chart->first_row;
}

bool chart_needs_new_heat(struct chart *chart, uint32_t columns, uint32_t first_row,
                          uint32_t room) {
    const uint32_t inputs[] = {columns, first_row, room};
    uint64_t key = hash_bytes(inputs, sizeof inputs, 0) | 1;
    bool is_new = key != chart->heat_key && chart->table.rows.count > 0;
    chart->heat_key = key;
    return is_new;
}

struct paint scene_paint(const struct chart_scene *scene, const struct target *target) {
    uint32_t region = target_region(scene->timeline->trace, target);
    if (region != NONE)
        return scene->timeline->styles.paints[region];
    return target->kind == TARGET_GROUP ? group_paint(target->subject) : paint_of(ROLE_DENSITY);
}

void scene_text_before(const struct chart_scene *scene, int right, int y, const char *text,
                       enum role role) {
    int x = LARGER(right - scene_width(scene, text_width(text)), scene->area.x);
    display_text(scene->display, x, y, right - x, text, paint_of(role));
}

struct short_text amount_text(enum cell_type type, double amount) {
    struct short_text text;
    if (type == CELL_RATE)
        snprintf(text.text, sizeof text.text, "%.60s/s", format_bytes(amount).text);
    else if (type == CELL_BYTES)
        text = format_bytes(amount);
    else
        text = type == CELL_LENGTH || type == CELL_SECONDS ? format_duration(amount)
                                                           : format_real(amount);
    return text;
}

void scene_highlight(const struct chart_scene *scene, struct area area) {
    if (scene->interactive && scene->view->chart.focused)
        display_add(scene->display, ITEM_CURSOR, area, paint_of(ROLE_NONE));
}

struct item *scene_text_centred(const struct chart_scene *scene, struct area box, const char *text,
                                struct paint paint) {
    int inset = LARGER(box.width - scene_width(scene, text_width(text)), 0) / 2;
    return display_text(scene->display, box.x + inset, box.y + (box.height - scene_line(scene)) / 2,
                        box.width - inset, text, paint);
}

struct area scene_column(const struct chart_scene *scene, size_t row, struct area plot) {
    const struct layout *layout = &scene->timeline->layout;
    struct range span = scene->chart->table.rows.items[row].target.span;
    int left = (int)lrint(layout_x_of_time(layout, span.begin));
    int right = (int)lrint(layout_x_of_time(layout, span.end));
    return (struct area){left, plot.y, right - left, plot.height};
}

void scene_highlight_column(const struct chart_scene *scene, struct area column) {
    int line = scene_line(scene);
    scene_highlight(scene, (struct area){column.x, column.y + column.height - line,
                                         LARGER(column.width, 1), line});
}

int scene_share_of_height(const struct chart_scene *scene, int height, double share) {
    int unit = scene->timeline->layout.surface.thinnest_row;
    return unit * (int)lrint(fmin(share, 1) * height / unit);
}

int scene_stack(const struct chart_scene *scene, struct area column, int below, double share,
                struct paint paint) {
    int top = scene_share_of_height(scene, column.height, share);
    if (top > below)
        display_add(
            scene->display, ITEM_BOX,
            (struct area){column.x, column.y + column.height - top, column.width, top - below},
            paint);
    return LARGER(below, top);
}

void scene_label_scale(const struct chart_scene *scene, struct area plot, const char *top,
                       const char *bottom) {
    int line = scene_line(scene);
    int right = plot.x - scene_width(scene, 1);
    scene_text_before(scene, right, plot.y, top, ROLE_DIM);
    if (plot.height >= 2 * line)
        scene_text_before(scene, right, plot.y + plot.height - line, bottom, ROLE_DIM);
}
