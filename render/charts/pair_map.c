#include "render/charts/pair_map.h"

#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>

static struct area cell_area(const struct pair_map *map, uint32_t row, uint32_t column) {
    struct area cell = map->cell;
    return (struct area){cell.x + (int)column * cell.width, cell.y + (int)row * cell.height,
                         cell.width, cell.height};
}

static void draw_cells(const struct chart_scene *scene, const struct pair_map *map,
                       struct heat_scale scale, enum cell_type type) {
    const struct heat *heat = map->heat;
    struct area cell = map->cell;
    int gap = !scene_is_terminal(scene) && cell.height > 6;
    bool has_text =
        cell.width >= scene_width(scene, PAIR_CELL_WIDTH - 2) && cell.height >= scene_line(scene);
    display_add(scene->display, ITEM_BOX,
                (struct area){cell.x, cell.y, cell.width * (int)heat->columns,
                              cell.height * (int)heat->rows},
                paint_of(ROLE_LANE));
    for (uint32_t i = 0; i < heat->rows * heat->columns; i++) {
        if (isnan(heat->values[i]))
            continue;
        struct area box = cell_area(map, i / heat->columns, i % heat->columns);
        struct paint paint = heat_paint(scale, heat->values[i]);
        display_add(scene->display, ITEM_BOX,
                    (struct area){box.x, box.y, box.width - gap, box.height - gap}, paint);
        if (has_text)
            scene_text_centred(scene, box, amount_text(type, heat->values[i]).text, paint)
                ->on_paint = true;
    }
}

/* Where not all have room, labels go to every 2nd, 4th, 8th... */
static uint32_t label_step(int pitch, int needed) {
    uint32_t step = 1;
    while ((int)step * pitch < needed)
        step *= 2;
    return step;
}

static void draw_labels(const struct chart_scene *scene, const struct pair_map *map) {
    struct area cell = map->cell;
    int line = scene_line(scene);
    int space = scene_width(scene, 1);
    enum role role = map->label_role;
    buffer text = {0};
    uint32_t step = label_step(cell.width, scene_width(scene, map->label_width + 1));
    for (uint32_t column = 0; column < map->heat->columns; column += step) {
        map->label(map->context, SIDE_ACROSS, column, &text);
        int inset = LARGER(cell.width - scene_width(scene, text_width(buffer_text(&text))), 0) / 2;
        display_text(scene->display, cell_area(map, 0, column).x + inset, cell.y - line,
                     (int)step * cell.width - space, buffer_text(&text), paint_of(role));
    }
    step =
        label_step(cell.height, scene_is_terminal(scene) || cell.height >= line ? line : 2 * line);
    for (uint32_t row = 0; row < map->heat->rows; row += step) {
        map->label(map->context, SIDE_DOWN, row, &text);
        scene_text_before(scene, cell.x - space,
                          cell_area(map, row, 0).y + LARGER(cell.height - line, 0) / 2,
                          buffer_text(&text), role);
    }
    scene_text_before(scene, cell.x - space, cell.y - line, "↓ to →", ROLE_DIM);
    array_free(&text);
}

void draw_pair_map(const struct chart_scene *scene, const struct pair_map *map, struct area area) {
    const struct heat *heat = map->heat;
    const struct table_schema *schema = &scene->chart->table.schema;
    const struct table_column *measure = &schema->columns[scene_measure(scene, schema)];
    struct heat_scale scale = heat_scale_of(heat->values, (size_t)heat->rows * heat->columns);
    draw_cells(scene, map, scale, measure->type);
    draw_labels(scene, map);

    struct area past = cell_area(map, heat->rows, heat->columns);
    int line = scene_line(scene);
    int key_y = scene_is_terminal(scene) ? (past.y + 1) / line * line : past.y + line / 3;
    struct pen pen = {scene->display, area.x, key_y, map->right};
    if (map->excerpt)
        pen_write(&pen, ROLE_DIM, "%s", map->excerpt);
    char *heading = column_heading(measure);
    pen_write(&pen, ROLE_DIM, "%s  ", heading);
    free(heading);
    if (scale.least <= scale.most)
        heat_draw_key(&pen, scale, amount_text(measure->type, scale.least).text,
                      amount_text(measure->type, scale.most).text);
    static const char note[] = "cells merge pairs";
    if (map->merges_pairs && pen_has_room(&pen, sizeof note))
        pen_write(&pen, ROLE_DIM, note);

    scene_highlight(scene, cell_area(map, map->selected[SIDE_DOWN], map->selected[SIDE_ACROSS]));
    int table_x = LARGER(past.x, pen.x) + scene_width(scene, 2);
    if (map->has_table)
        draw_table(scene,
                   (struct area){table_x, area.y, area.x + area.width - table_x, area.height});
}
