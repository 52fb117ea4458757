/* Writers down and readers across, with the table of flows where there is room. A cell sums the
 * objects between its two functions. */
#include "render/charts/graphics.h"

#include "base/text/text.h"

#include <math.h>
#include <string.h>

/* In characters. */
enum { CELL_WIDTH = 11, WIDEST_LABEL = 24, TABLE_WIDTH = 68, LEAST_CELLS_BESIDE_TABLE = 4 };
/* The report's first two columns. */
enum { WRITER, READER };

/* The functions on one side, in one order for both: that of their largest flows. */
struct side {
    ARRAY(char *) names; /* As they are shown. */
    index_array place_of_row;
    uint32_t first; /* These two: the part that is shown. */
    uint32_t shown;
};

struct flow_grid {
    struct side writers;
    struct side readers;
    struct area cell; /* The first. */
};

static uint64_t key_of(const char *name) {
    return hash_bytes(name, strlen(name), 0);
}

static struct side side_of(const struct table *table, size_t column) {
    struct side side = {0};
    struct map by_name = {0};
    struct map wanted = {0};
    array_each(row, &table->rows)
        map_add(&wanted, key_of(row->cells[column].text), 0);
    array_each(row, &table->rows) {
        for (size_t end = WRITER; end <= READER; end++) {
            const char *name = row->cells[end].text;
            if (map_remove(&wanted, key_of(name)) == MAP_ABSENT)
                continue;
            map_put(&by_name, key_of(name), side.names.count);
            array_push(&side.names,
                       cell_label(&table->schema, end, &row->cells[end], WIDEST_LABEL));
        }
        array_push(&side.place_of_row, map_index(&by_name, key_of(row->cells[column].text)));
    }
    map_free(&wanted);
    map_free(&by_name);
    return side;
}

static void side_free(struct side *side) {
    array_each(name, &side->names)
        free(*name);
    array_free(&side->names);
    array_free(&side->place_of_row);
}

/* It turns whole pages, to the one with the selected row. */
static void fit_side(struct side *side, int room, uint32_t row) {
    side->shown = (uint32_t)CLAMP(room, 1, (int)side->names.count);
    if (row < side->place_of_row.count)
        side->first = SMALLER(side->place_of_row.items[row] / side->shown * side->shown,
                              (uint32_t)side->names.count - side->shown);
}

static int cell_height(const struct chart_scene *scene) {
    return scene_is_terminal(scene) ? scene_line(scene) : 2 * scene_row_height(scene);
}

static int label_width(const struct side *side) {
    int widest = text_width("↓ to →");
    array_each(name, &side->names)
        widest = LARGER(widest, text_width(*name));
    return widest + 1;
}

/* Empty if that row's pair is not shown. */
static struct area cell_of_row(const struct flow_grid *grid, size_t row, size_t *number) {
    uint32_t down = grid->writers.place_of_row.items[row] - grid->writers.first;
    uint32_t across = grid->readers.place_of_row.items[row] - grid->readers.first;
    if (down >= grid->writers.shown || across >= grid->readers.shown)
        return (struct area){0};
    *number = (size_t)down * grid->readers.shown + across;
    struct area cell = grid->cell;
    return (struct area){cell.x + (int)across * cell.width, cell.y + (int)down * cell.height,
                         cell.width, cell.height};
}

static void sum_cells(const struct table *table, const struct flow_grid *grid, uint32_t measure,
                      struct heat *heat) {
    heat_start(heat, grid->readers.shown, grid->writers.shown);
    for (size_t row = 0, number = 0; row < table->rows.count; row++) {
        double amount = table_value(table, row, measure);
        if (cell_of_row(grid, row, &number).width > 0 && amount > 0)
            heat->values[number] =
                amount + (isnan(heat->values[number]) ? 0 : heat->values[number]);
    }
}

static void draw_cells(const struct chart_scene *scene, const struct flow_grid *grid,
                       const struct heat *heat, struct heat_scale scale) {
    int gap = !scene_is_terminal(scene);
    for (uint32_t number = 0; number < heat->rows * heat->columns; number++) {
        struct area box = {grid->cell.x + (int)(number % heat->columns) * grid->cell.width,
                           grid->cell.y + (int)(number / heat->columns) * grid->cell.height,
                           grid->cell.width - gap, grid->cell.height - gap};
        double value = heat->values[number];
        struct paint paint = isnan(value) ? paint_of(ROLE_LANE) : heat_paint(scale, value);
        display_add(scene->display, ITEM_BOX, box, paint);
        if (!isnan(value))
            scene_text_centred(scene, box, format_bytes(value).text, paint)->on_paint = true;
    }
}

static void draw_names(const struct chart_scene *scene, const struct flow_grid *grid, int left) {
    struct area cell = grid->cell;
    int line = scene_line(scene);
    int space = scene_width(scene, 1);
    display_text(scene->display, left, cell.y - line, cell.x - left, "↓ to →", paint_of(ROLE_DIM));
    for (uint32_t i = 0; i < grid->readers.shown; i++)
        scene_text_centred(
            scene,
            (struct area){cell.x + (int)i * cell.width, cell.y - line, cell.width - space, line},
            grid->readers.names.items[grid->readers.first + i], paint_of(ROLE_TEXT));
    for (uint32_t i = 0; i < grid->writers.shown; i++)
        display_text(scene->display, left, cell.y + (int)i * cell.height + (cell.height - line) / 2,
                     cell.x - left - space, grid->writers.names.items[grid->writers.first + i],
                     paint_of(ROLE_TEXT));
}

static void write_excerpt(struct pen *pen, const char *things, const struct side *side) {
    if (side->shown < side->names.count)
        pen_write(pen, ROLE_DIM, "%s %u–%u of %zu  ", things, side->first + 1,
                  side->first + side->shown, side->names.count);
}

/* Returns where it ends on the right. */
static int draw_map(const struct chart_scene *scene, const struct flow_grid *grid,
                    struct area area) {
    const struct table *table = &scene->chart->table;
    uint32_t measure = scene_measure(scene, &table->schema);
    struct heat heat = {0};
    sum_cells(table, grid, measure, &heat);
    struct heat_scale scale = heat_scale_of(heat.values, (size_t)heat.rows * heat.columns);
    draw_cells(scene, grid, &heat, scale);
    heat_free(&heat);
    draw_names(scene, grid, area.x);
    scene_highlight(scene, cell_of_row(grid, scene_row(scene), &(size_t){0}));

    int bottom = grid->cell.y + (int)grid->writers.shown * grid->cell.height;
    struct pen pen = {scene->display, area.x,
                      bottom + (scene_is_terminal(scene) ? 0 : scene_line(scene) / 3),
                      area.x + area.width};
    write_excerpt(&pen, "writers", &grid->writers);
    write_excerpt(&pen, "readers", &grid->readers);
    char *heading = column_heading(&table->schema.columns[measure]);
    pen_write(&pen, ROLE_DIM, "%s  ", heading);
    free(heading);
    if (scale.least <= scale.most)
        heat_draw_key(&pen, scale, format_bytes(scale.least).text, format_bytes(scale.most).text);
    return LARGER(pen.x, grid->cell.x + (int)grid->readers.shown * grid->cell.width);
}

/* A picture cannot be scrolled, so there all readers come before the table. */
static bool has_room_for_table(const struct chart_scene *scene, const struct flow_grid *grid) {
    int cells = (int)grid->readers.names.count;
    cells = scene->interactive ? SMALLER(cells, LEAST_CELLS_BESIDE_TABLE) : cells;
    return scene->area.width >=
           scene_width(scene, label_width(&grid->writers) + cells * CELL_WIDTH + TABLE_WIDTH);
}

void draw_flow_map(const struct chart_scene *scene, struct area area) {
    const struct table *stored = &scene->chart->table;
    struct flow_grid grid = {side_of(stored, WRITER), side_of(stored, READER), {0}};
    int labels = SMALLER(scene_width(scene, label_width(&grid.writers)), area.width / 3);
    grid.cell = (struct area){area.x + labels, area.y + scene_row_height(scene),
                              scene_width(scene, CELL_WIDTH), cell_height(scene)};
    bool has_table = has_room_for_table(scene, &grid);
    int table = scene_width(scene, TABLE_WIDTH);
    struct area room = {area.x, area.y, area.width - (has_table ? table : 0), area.height};
    int spare = (room.width - labels) / LARGER((int)grid.readers.names.count, 1);
    grid.cell.width = CLAMP(spare / scene_width(scene, 1), CELL_WIDTH, label_width(&grid.readers)) *
                      scene_width(scene, 1);
    fit_side(&grid.readers, (room.width - labels) / grid.cell.width, scene_row(scene));
    fit_side(&grid.writers, (room.height - 2 * scene_row_height(scene)) / grid.cell.height,
             scene_row(scene));
    int right = area.x - scene_width(scene, 2);
    bool has_map = grid.writers.names.count > 0 && grid.readers.names.count > 0 &&
                   room.height >= 2 * scene_row_height(scene) + grid.cell.height;
    if (has_map)
        right = draw_map(scene, &grid, room);
    right += scene_width(scene, 2);
    if (has_table || !has_map)
        draw_table(scene, (struct area){right, area.y, area.x + area.width - right, area.height});
    side_free(&grid.writers);
    side_free(&grid.readers);
}

int flow_map_lines(const struct chart_scene *scene) {
    const struct table *table = &scene->chart->table;
    struct flow_grid grid = {side_of(table, WRITER), side_of(table, READER), {0}};
    size_t for_map = grid.writers.names.count * (scene_is_terminal(scene) ? 1 : 2) + 2;
    size_t for_table = has_room_for_table(scene, &grid) ? table->rows.count + 1 : 0;
    side_free(&grid.writers);
    side_free(&grid.readers);
    return (int)LARGER(for_map, for_table);
}
