/* The call tree as a flame graph that hangs from the top, as the timeline's stacks do. */
#include "render/charts/graphics.h"

#include "analysis/profile/call_tree.h"
#include "analysis/profile/path_figures.h"
#include "base/text/names.h"

#include <math.h>
#include <stdlib.h>

enum { SHORTEST_NAME = 3 };

static uint32_t depth_of(const struct table *table, size_t row) {
    return (uint32_t)table->rows.items[row].cells[CALLTREE_DEPTH].number;
}

int flame_lines(const struct chart_scene *scene) {
    uint32_t deepest = 0;
    for (size_t row = 0; row < scene->chart->table.rows.count; row++)
        deepest = LARGER(deepest, depth_of(&scene->chart->table, row));
    return (int)deepest;
}

/* Rows come depth first: a caller precedes its callees. */
uint32_t flame_step(const struct table *table, uint32_t row, enum arrow arrow) {
    uint32_t depth = depth_of(table, row);
    if (arrow == ARROW_DOWN)
        return row + (row + 1 < table->rows.count && depth_of(table, row + 1) > depth);
    uint32_t wanted = depth - (arrow == ARROW_UP);
    int direction = arrow == ARROW_RIGHT ? 1 : -1;
    for (int64_t other = (int64_t)row + direction; other >= 0 && other < (int64_t)table->rows.count;
         other += direction)
        if (depth_of(table, (size_t)other) == wanted)
            return (uint32_t)other;
    return row;
}

static void draw_frame(const struct chart_scene *scene, size_t row, struct area box) {
    const struct stored_row *frame = &scene->chart->table.rows.items[row];
    struct paint paint = scene_paint(scene, &frame->target);
    int inset = scene_is_terminal(scene) ? 1 : scene_width(scene, 1) / 2;
    if (!scene_is_terminal(scene)) {
        box.height--;
        box.width -= box.width > 2;
    }
    display_add(scene->display, ITEM_BOX, box, paint);
    if (scene_is_terminal(scene) && box.width > 1)
        display_add(scene->display, ITEM_EDGE, box, paint)->on_paint = true;
    if (box.width - inset < scene_width(scene, SHORTEST_NAME))
        return;
    buffer label = {0};
    name_fit(region_of_path(scene->timeline->trace, frame->target.subject)->short_name,
             (box.width - inset) / scene_width(scene, 1), &label);
    display_text(scene->display, box.x + inset, box.y + (box.height - scene_line(scene)) / 2,
                 box.width - inset, buffer_text(&label), paint)
        ->on_paint = true;
    array_free(&label);
}

void draw_flame(const struct chart_scene *scene, struct area area) {
    const struct table *table = &scene->chart->table;
    int deepest = flame_lines(scene);
    int height = scene_is_terminal(scene) ? scene_line(scene)
                                          : CLAMP(area.height / LARGER(deepest, 1),
                                                  scene_line(scene), 2 * scene_line(scene));
    uint32_t levels = (uint32_t)(area.height / height);
    uint32_t skipped =
        chart_scroll(scene->chart, depth_of(table, scene_row(scene)) - 1, levels, (size_t)deepest);
    scene->chart->excerpt = (struct excerpt){
        "levels", skipped, SMALLER(skipped + levels, (uint32_t)deepest), (uint64_t)deepest};
    double total = 0;
    for (size_t row = 0; row < table->rows.count; row++)
        total += depth_of(table, row) == 1 ? table_value(table, row, CALLTREE_INCLUSIVE) : 0;
    double scale = total > 0 ? area.width / total : 0;

    double *next_start = memory_new((size_t)deepest + 2, sizeof *next_start); /* By depth. */
    struct area selected = {0};
    for (size_t row = 0; row < table->rows.count; row++) {
        uint32_t depth = depth_of(table, row);
        int left = (int)lrint(next_start[depth] * scale);
        next_start[depth + 1] = next_start[depth];
        next_start[depth] += table_value(table, row, CALLTREE_INCLUSIVE);
        if (depth <= skipped || depth > skipped + levels)
            continue;
        struct area box = {area.x + left, area.y + (int)(depth - 1 - skipped) * height,
                           (int)lrint(next_start[depth] * scale) - left, height};
        if (box.width > 0)
            draw_frame(scene, row, box);
        if (row == scene_row(scene))
            selected = (struct area){SMALLER(box.x, area.x + area.width - 1), box.y,
                                     LARGER(box.width, 1), height};
    }
    free(next_start);
    scene_highlight(scene, selected);
}
