/* A heat map of data flow, with writers down and readers across, and its table where there is room.
 * A cell sums the objects that pass between its two functions. */
#include "render/charts/graphics.h"

#include "base/text/text.h"
#include "render/charts/pair_map.h"

#include <math.h>

/* In characters. */
enum { WIDEST_LABEL = 24, TABLE_WIDTH = 68, LEAST_CELLS_BESIDE_TABLE = 4 };
/* The report's first two columns. */
enum { WRITER, READER };

/* The functions on one side, in one order for both: that of their largest flows. */
struct side {
    string_list names; /* As they are shown. */
    index_array place_of_row;
    uint32_t first; /* The part that is shown begins here. */
    uint32_t shown;
};

struct flow_grid {
    struct side writers;
    struct side readers;
};

static struct side side_of(const struct table *table, size_t column) {
    struct side side = {0};
    struct map by_name = {0};
    struct map wanted = {0};
    array_each(row, &table->rows)
        map_add(&wanted, hash_text(row->cells[column].text, 0), 0);
    array_each(row, &table->rows) {
        for (size_t end = WRITER; end <= READER; end++) {
            const char *name = row->cells[end].text;
            if (map_remove(&wanted, hash_text(name, 0)) == MAP_ABSENT)
                continue;
            map_put(&by_name, hash_text(name, 0), side.names.count);
            array_push(&side.names,
                       cell_label(&table->schema, end, &row->cells[end], WIDEST_LABEL));
        }
        array_push(&side.place_of_row, map_index(&by_name, hash_text(row->cells[column].text, 0)));
    }
    map_free(&wanted);
    map_free(&by_name);
    return side;
}

static void side_free(struct side *side) {
    strings_free(&side->names);
    array_free(&side->place_of_row);
}

/* Scrolls by whole pages, to the one with the selected row. */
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

/* The place of a row's function in the shown part; past its end if that is not shown. */
static uint32_t shown_place(const struct side *side, size_t row) {
    return side->place_of_row.items[row] - side->first;
}

static struct heat sum_cells(const struct chart_scene *scene, const struct flow_grid *grid) {
    const struct table *table = &scene->chart->table;
    uint32_t measure = scene_measure(scene, &table->schema);
    struct heat heat = {0};
    heat_start(&heat, grid->readers.shown, grid->writers.shown);
    for (size_t row = 0; row < table->rows.count; row++) {
        uint32_t down = shown_place(&grid->writers, row);
        uint32_t across = shown_place(&grid->readers, row);
        double amount = table_value(table, row, measure);
        if (down >= heat.rows || across >= heat.columns || amount <= 0)
            continue;
        double *value = &heat.values[(size_t)down * heat.columns + across];
        *value = amount + (isnan(*value) ? 0 : *value);
    }
    return heat;
}

static void label_function(const void *context, enum pair_side which, uint32_t place,
                           buffer *text) {
    const struct flow_grid *grid = context;
    const struct side *side = which == SIDE_DOWN ? &grid->writers : &grid->readers;
    buffer_set(text, side->names.items[side->first + place]);
}

static void add_excerpt(buffer *text, const char *things, const struct side *side) {
    if (side->shown < side->names.count)
        buffer_format(text, "%s %u–%u of %zu  ", things, side->first + 1, side->first + side->shown,
                      side->names.count);
}

/* `map` comes with its place on the screen. */
static void draw_flows(const struct chart_scene *scene, const struct flow_grid *grid,
                       struct pair_map map, struct area area) {
    struct heat heat = sum_cells(scene, grid);
    buffer excerpt = {0};
    add_excerpt(&excerpt, "writers", &grid->writers);
    add_excerpt(&excerpt, "readers", &grid->readers);
    map.heat = &heat;
    map.label = label_function;
    map.context = grid;
    map.label_role = ROLE_TEXT;
    map.selected[SIDE_DOWN] = shown_place(&grid->writers, scene_row(scene));
    map.selected[SIDE_ACROSS] = shown_place(&grid->readers, scene_row(scene));
    map.excerpt = excerpt.items;
    draw_pair_map(scene, &map, area);
    array_free(&excerpt);
    heat_free(&heat);
}

/* A picture cannot be scrolled, so there all readers come before the table. */
static bool has_room_for_table(const struct chart_scene *scene, const struct flow_grid *grid) {
    int cells = (int)grid->readers.names.count;
    cells = scene->interactive ? SMALLER(cells, LEAST_CELLS_BESIDE_TABLE) : cells;
    return scene->area.width >=
           scene_width(scene, label_width(&grid->writers) + cells * PAIR_CELL_WIDTH + TABLE_WIDTH);
}

void draw_flow_map(const struct chart_scene *scene, struct area area) {
    const struct table *table = &scene->chart->table;
    struct flow_grid grid = {side_of(table, WRITER), side_of(table, READER)};
    bool has_table = has_room_for_table(scene, &grid);
    int labels = SMALLER(scene_width(scene, label_width(&grid.writers)), area.width / 3);
    int width = area.width - labels - (has_table ? scene_width(scene, TABLE_WIDTH) : 0);
    int height = area.height - 2 * scene_row_height(scene);
    int spare = width / LARGER((int)grid.readers.names.count, 1) / scene_width(scene, 1);
    struct area cell = {
        area.x + labels, area.y + scene_row_height(scene),
        scene_width(scene, CLAMP(spare, PAIR_CELL_WIDTH, label_width(&grid.readers))),
        cell_height(scene)};
    fit_side(&grid.readers, width / cell.width, scene_row(scene));
    fit_side(&grid.writers, height / cell.height, scene_row(scene));
    struct pair_map map = {.cell = cell, .right = cell.x + width, .has_table = has_table};
    if (table->rows.count > 0 && height >= cell.height)
        draw_flows(scene, &grid, map, area);
    else
        draw_table(scene, area);
    side_free(&grid.writers);
    side_free(&grid.readers);
}

int flow_map_lines(const struct chart_scene *scene) {
    const struct table *table = &scene->chart->table;
    struct flow_grid grid = {side_of(table, WRITER), side_of(table, READER)};
    size_t for_map = grid.writers.names.count * (scene_is_terminal(scene) ? 1 : 2) + 2;
    size_t for_table = has_room_for_table(scene, &grid) ? table->rows.count + 1 : 0;
    side_free(&grid.writers);
    side_free(&grid.readers);
    return (int)LARGER(for_map, for_table);
}
