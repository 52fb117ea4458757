/* A histogram of call lengths for each region, over one logarithmic axis. */
#include "render/charts/graphics.h"

#include "analysis/profile/durations.h"
#include "base/text/text.h"

#include <math.h>
#include <string.h>

enum { WIDEST_NAME = 36, COUNT_WIDTH = 9, CLASSES_PER_DECADE = 3, LABEL_WIDTH = 7 };

struct histograms {
    const struct chart_scene *scene;
    index_array starts; /* Each region's first row, and one more. */
    unsigned first_class;
    unsigned class_count;
    struct area plot;
};

static unsigned class_of(const struct table *table, size_t row) {
    unsigned found = 0;
    while (duration_class_seconds(found) < table_value(table, row, DURATIONS_FROM))
        found++;
    return found;
}

/* The caller frees it. */
static char *name_of_row(const struct table *table, size_t row, int widest) {
    return cell_label(&table->schema, DURATIONS_REGION,
                      &table->rows.items[row].cells[DURATIONS_REGION], widest);
}

static bool starts_region(const struct table *table, size_t row) {
    const struct stored_row *rows = table->rows.items;
    return row == 0 || strcmp(rows[row].cells[DURATIONS_REGION].text,
                              rows[row - 1].cells[DURATIONS_REGION].text) != 0;
}

int durations_lines(const struct chart_scene *scene) {
    int lines = 1;
    for (size_t row = 0; row < scene->chart->table.rows.count; row++)
        lines += starts_region(&scene->chart->table, row) ? 2 - scene_is_terminal(scene) : 0;
    return lines;
}

static uint32_t start_of_region(const struct table *table, uint32_t row) {
    while (!starts_region(table, row))
        row--;
    return row;
}

uint32_t durations_step(const struct table *table, uint32_t row, enum arrow arrow) {
    uint32_t start = start_of_region(table, row);
    uint32_t end = row + 1;
    while (end < table->rows.count && !starts_region(table, end))
        end++;
    switch (arrow) {
    case ARROW_UP:
        return start > 0 ? start_of_region(table, start - 1) : row;
    case ARROW_DOWN:
        return end < table->rows.count ? end : row;
    case ARROW_LEFT:
        return row - (row > start);
    default:
        return row + (row + 1 < end);
    }
}

static int x_of_class(const struct histograms *all, unsigned place) {
    return all->plot.x + (int)(place - all->first_class) * all->plot.width / (int)all->class_count;
}

static void draw_scale(const struct histograms *all, int y) {
    const struct chart_scene *scene = all->scene;
    int free_from = 0;
    for (unsigned place = all->first_class; place < all->first_class + all->class_count; place++) {
        int x = x_of_class(all, place);
        bool roomy = all->plot.width / (int)all->class_count > scene_width(scene, LABEL_WIDTH);
        if (x < free_from || (place % CLASSES_PER_DECADE != 1 && !roomy))
            continue;
        int height =
            scene_is_terminal(scene) ? scene_line(scene) : all->plot.y + all->plot.height - y;
        display_add(scene->display, ITEM_EDGE, (struct area){x, y, 1, height},
                    paint_of(scene_is_terminal(scene) ? ROLE_DIM : ROLE_GRID));
        struct pen pen = {scene->display, x + LARGER(scene_width(scene, 1) / 2, 1), y,
                          all->plot.x + all->plot.width};
        pen_write(&pen, ROLE_DIM, "%s", format_duration(duration_class_seconds(place)).text);
        free_from = x + scene_width(scene, LABEL_WIDTH + 1);
    }
}

static void draw_region(const struct histograms *all, uint32_t region, int y, int height) {
    const struct chart_scene *scene = all->scene;
    const struct table *table = &scene->chart->table;
    uint32_t measure = scene_measure(scene, &table->schema);
    uint32_t first = all->starts.items[region];
    uint32_t end = all->starts.items[region + 1];
    double most = 0;
    uint64_t calls = 0;
    for (uint32_t row = first; row < end; row++) {
        most = fmax(most, table_value(table, row, measure));
        calls += (uint64_t)table->rows.items[row].cells[DURATIONS_CALLS].number;
    }
    int text_y = y + height - scene_line(scene);
    int room = all->plot.x - scene->area.x - scene_width(scene, COUNT_WIDTH + 1);
    char *name = name_of_row(table, first, LARGER(room / scene_width(scene, 1), 1));
    display_text(scene->display, scene->area.x, text_y, room, name, paint_of(ROLE_TEXT));
    free(name);
    scene_text_before(scene, all->plot.x - scene_width(scene, 1), text_y, format_count(calls).text,
                      ROLE_DIM);
    for (uint32_t row = first; row < end; row++) {
        int x = x_of_class(all, class_of(table, row));
        int gap = scene_is_terminal(scene) ? 0 : 2;
        struct area bar = {x, y + gap,
                           LARGER(x_of_class(all, class_of(table, row) + 1) - x - gap, 1),
                           height - gap};
        display_add(scene->display, ITEM_LEVEL, bar,
                    scene_paint(scene, &table->rows.items[row].target))
            ->level = most > 0 ? (float)(0.875 * table_value(table, row, measure) / most) : 0;
        if (row == scene_row(scene))
            scene_highlight(scene, bar);
    }
}

void draw_durations(const struct chart_scene *scene, struct area area) {
    const struct table *table = &scene->chart->table;
    struct histograms all = {.scene = scene, .first_class = DURATION_CLASSES};
    unsigned last_class = 0;
    uint32_t selected = 0;
    int name_width = 0;
    for (uint32_t row = 0; row < table->rows.count; row++) {
        if (starts_region(table, row))
            array_push(&all.starts, row);
        selected = row == scene_row(scene) ? (uint32_t)all.starts.count - 1 : selected;
        all.first_class = SMALLER(all.first_class, class_of(table, row));
        last_class = LARGER(last_class, class_of(table, row));
        if (name_width < WIDEST_NAME && starts_region(table, row)) {
            char *name = name_of_row(table, row, WIDEST_NAME);
            name_width = LARGER(name_width, text_width(name));
            free(name);
        }
    }
    size_t regions = all.starts.count;
    array_push(&all.starts, (uint32_t)table->rows.count);
    all.class_count = last_class + 1 - all.first_class;

    int left = SMALLER(scene_width(scene, SMALLER(name_width, WIDEST_NAME) + COUNT_WIDTH + 2),
                       area.width / 2);
    int top = scene_row_height(scene);
    int height = scene_is_terminal(scene) ? top : 2 * top;
    all.plot = (struct area){area.x + left, area.y + top, area.width - left, area.height - top};
    uint32_t page = (uint32_t)(all.plot.height / height);
    uint32_t first = chart_scroll(scene->chart, selected, page, regions);
    scene_text_before(scene, all.plot.x - scene_width(scene, 1), area.y, "calls", ROLE_DIM);
    if (regions > page) {
        struct pen pen = {scene->display, area.x, area.y,
                          all.plot.x - scene_width(scene, COUNT_WIDTH)};
        pen_write(&pen, ROLE_DIM, "%u–%u of %zu regions", first + 1, first + page, regions);
    }
    draw_scale(&all, area.y);
    for (uint32_t region = first; region < SMALLER(first + page, regions); region++)
        draw_region(&all, region, all.plot.y + (int)(region - first) * height, height);
    array_free(&all.starts);
}
