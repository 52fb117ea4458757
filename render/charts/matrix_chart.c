/* Pairs as a heat map, senders or origins down and their peers across, with its table where there
 * is room. Where ranks outnumber the cells, a cell has the sum of its pairs. */
#include "render/charts/graphics.h"

#include "analysis/mpi/traffic.h"
#include "base/text/text.h"

#include <math.h>
#include <stdlib.h>

/* In characters. */
enum { WIDEST_CELL = 11, WIDEST_LABEL = 16, TABLE_WIDTH = 64 };

/* Rows pass through this on their way to the table, which keeps only the first. */
struct mapper {
    struct table_sink sink;
    struct chart *chart;
    uint32_t measure;
    double *times; /* By cell, since a rate is a mean weighted by time. */
};

static bool by_node(const struct chart_scene *scene) {
    return scene->view->chart.group_by == GROUP_BY_NODE;
}

/* Each cell but the last has as many, or the sums would show stripes that are not in the data.
 * A power of two tends to agree with the nodes, and gives round labels. */
static size_t owners_per_cell(const struct heat *heat, size_t most_cells) {
    size_t each = 1;
    while (each * LARGER(most_cells, 1) < heat->owners.count)
        each *= 2;
    return each;
}

static uint32_t cells_for(const struct heat *heat, int most_cells) {
    size_t each = owners_per_cell(heat, (size_t)most_cells);
    return (uint32_t)LARGER((heat->owners.count + each - 1) / each, 1);
}

static uint32_t cell_of(const struct heat *heat, uint32_t owner, uint32_t cells) {
    const uint32_t *found =
        bsearch(&owner, heat->owners.items, heat->owners.count, sizeof owner, compare_uint32);
    return found ? (uint32_t)((size_t)(found - heat->owners.items) / owners_per_cell(heat, cells))
                 : 0;
}

static void begin(struct table_sink *sink, const struct table_schema *schema) {
    struct table *table = &((struct mapper *)sink)->chart->table;
    table->sink.begin(&table->sink, schema);
}

static bool add_row(struct table_sink *sink, const struct table_row *row) {
    struct mapper *mapper = (struct mapper *)sink;
    struct heat *heat = &mapper->chart->heat;
    struct table *table = &mapper->chart->table;
    size_t cell = (size_t)cell_of(heat, row->target.subject, heat->rows) * heat->columns +
                  cell_of(heat, row->target.receiver, heat->columns);
    if (!row->cells[mapper->measure].absent) {
        double amount = cell_value(&table->schema, mapper->measure, &row->cells[mapper->measure]);
        double before = isnan(heat->values[cell]) ? 0 : heat->values[cell];
        double time = (double)row->cells[traffic_time_column(&table->schema)].number;
        mapper->times[cell] += time;
        heat->values[cell] = before + (table->schema.columns[mapper->measure].type == CELL_RATE
                                           ? (amount - before) * time / mapper->times[cell]
                                           : amount);
    }
    table->sink.row(&table->sink, row);
    return true;
}

static void end(struct table_sink *sink, uint64_t rows) {
    struct table *table = &((struct mapper *)sink)->chart->table;
    table->sink.end(&table->sink, rows);
}

static void list_owners(const struct chart_scene *scene, index_array *owners) {
    const struct definitions *definitions = scene->timeline->trace->definitions;
    struct map seen = {0};
    owners->count = 0;
    for (uint32_t rank = 0; rank < definitions->ranks.count; rank++) {
        uint32_t owner = by_node(scene) ? definitions->ranks.items[rank].node : rank;
        if (rank_set_holds(&scene->view->selection.ranks, rank) && map_add(&seen, owner, 0))
            array_push(owners, owner);
    }
    array_sort(owners, compare_uint32);
    map_free(&seen);
}

static void owner_label(const struct chart_scene *scene, size_t place, buffer *text) {
    uint32_t owner = scene->chart->heat.owners.items[place];
    buffer_clear(text);
    buffer_add(text, by_node(scene) ? scene->timeline->trace->definitions->nodes.items[owner]
                                    : format_integer(owner).text);
}

static bool has_table(const struct chart_scene *scene, struct area area) {
    return area.width >= scene_width(scene, TABLE_WIDTH + TABLE_WIDTH * 2 / 3);
}

/* The most room that the cells may take. */
static struct area room_for_map(const struct chart_scene *scene, struct area area) {
    int labels = scene_width(scene, (by_node(scene) ? WIDEST_LABEL : (int)sizeof "sender"));
    int width =
        area.width - labels - (has_table(scene, area) ? scene_width(scene, TABLE_WIDTH) : 0);
    return (struct area){area.x + labels, area.y + scene_row_height(scene), LARGER(width, 1),
                         LARGER(area.height - 2 * scene_row_height(scene), scene_line(scene))};
}

void prepare_matrix(struct chart *chart, const struct chart_scene *scene, struct area area) {
    struct area room = room_for_map(scene, area);
    uint64_t key = map_pair((uint32_t)room.width, (uint32_t)room.height);
    if (key == chart->heat_key)
        return;
    chart->heat_key = key;
    list_owners(scene, &chart->heat.owners);
    /* In a picture, a cell of one pixel is too faint to see. */
    int side = scene_is_terminal(scene) ? scene->timeline->layout.surface.thinnest_row : 3;
    uint32_t rows = cells_for(&chart->heat, room.height / side);
    uint32_t columns =
        cells_for(&chart->heat, scene_is_terminal(scene) ? room.width : room.width / side);
    heat_start(&chart->heat, scene_is_terminal(scene) ? columns : SMALLER(rows, columns), rows);

    struct report_request request = scene_request(scene);
    const struct report *report = scene->view->chart.type->report;
    struct table_schema schema = report_schema(report, &request);
    struct mapper mapper = {{begin, add_row, end},
                            chart,
                            scene_measure(scene, &schema),
                            memory_new((size_t)rows * columns, sizeof(double))};
    struct order order = report_order(report, &request);
    table_free(&chart->table);
    chart->table =
        table_new(order.column == NONE ? (struct order){mapper.measure, true} : order, request.top);
    request.order = NULL;
    request.top = 0;
    report_run(report, &request, &mapper.sink);
    free(mapper.times);
}

int matrix_lines(const struct chart_scene *scene) {
    size_t for_map = scene->chart->heat.owners.count * (scene_is_terminal(scene) ? 1 : 3) + 2;
    return (int)SMALLER(LARGER(for_map, scene->chart->table.rows.count + 1), MOST_BINS);
}

/* Cells all have one size, so that a pattern in the picture is one in the data. */
static struct area place_map(const struct chart_scene *scene, struct area room) {
    const struct heat *heat = &scene->chart->heat;
    int line = scene_line(scene);
    int width = SMALLER(room.width / (int)heat->columns, scene_width(scene, WIDEST_CELL));
    int height = SMALLER(room.height / (int)heat->rows, scene_is_terminal(scene) ? line : 4 * line);
    if (!scene_is_terminal(scene) && height < line)
        width = SMALLER(width, height);
    return (struct area){room.x, room.y, LARGER(width, 1) * (int)heat->columns,
                         LARGER(height, 1) * (int)heat->rows};
}

static struct area cell_area(const struct heat *heat, struct area map, uint32_t row,
                             uint32_t column) {
    int width = map.width / (int)heat->columns;
    int height = map.height / (int)heat->rows;
    return (struct area){map.x + (int)column * width, map.y + (int)row * height, width, height};
}

static void draw_cells(const struct chart_scene *scene, struct area map, struct heat_scale scale,
                       enum cell_type type) {
    const struct heat *heat = &scene->chart->heat;
    display_add(scene->display, ITEM_BOX, map, paint_of(ROLE_LANE));
    for (uint32_t cell = 0; cell < heat->rows * heat->columns; cell++) {
        if (isnan(heat->values[cell]))
            continue;
        struct area box = cell_area(heat, map, cell / heat->columns, cell % heat->columns);
        struct paint paint = heat_paint(scale, heat->values[cell]);
        int gap = !scene_is_terminal(scene) && box.height > 6;
        display_add(scene->display, ITEM_BOX,
                    (struct area){box.x, box.y, box.width - gap, box.height - gap}, paint);
        if (box.width < scene_width(scene, WIDEST_CELL - 2) || box.height < scene_line(scene))
            continue;
        struct short_text text = amount_text(type, heat->values[cell]);
        scene_text_centred(scene, box, text.text, paint)->on_paint = true;
    }
}

/* Where not all have room, labels go to every 2nd, 4th, 8th... */
static uint32_t label_step(int pitch, int needed) {
    uint32_t step = 1;
    while ((int)step * pitch < needed)
        step *= 2;
    return step;
}

static void draw_labels_around(const struct chart_scene *scene, struct area map) {
    const struct heat *heat = &scene->chart->heat;
    struct area cell = cell_area(heat, map, 0, 0);
    int line = scene_line(scene);
    buffer text = {0};
    owner_label(scene, heat->owners.count - 1, &text);
    int needed = scene_width(scene, SMALLER(text_width(buffer_text(&text)), WIDEST_CELL - 1) + 1);
    uint32_t step = label_step(cell.width, needed);
    for (uint32_t column = 0; column < heat->columns; column += step) {
        owner_label(scene, column * owners_per_cell(heat, heat->columns), &text);
        int inset = LARGER(cell.width - scene_width(scene, text_width(buffer_text(&text))), 0) / 2;
        display_text(scene->display, map.x + (int)column * cell.width + inset, map.y - line,
                     (int)step * cell.width - scene_width(scene, 1), buffer_text(&text),
                     paint_of(ROLE_DIM));
    }
    step =
        label_step(cell.height, scene_is_terminal(scene) || cell.height >= line ? line : 2 * line);
    for (uint32_t row = 0; row < heat->rows; row += step) {
        owner_label(scene, row * owners_per_cell(heat, heat->rows), &text);
        scene_text_before(scene, map.x - scene_width(scene, 1),
                          map.y + (int)row * cell.height + LARGER(cell.height - line, 0) / 2,
                          buffer_text(&text), ROLE_DIM);
    }
    scene_text_before(scene, map.x - scene_width(scene, 1), map.y - line, "↓ to →", ROLE_DIM);
    array_free(&text);
}

void draw_matrix(const struct chart_scene *scene, struct area area) {
    const struct heat *heat = &scene->chart->heat;
    const struct table_schema *schema = &scene->chart->table.schema;
    const struct table_column *measure = &schema->columns[scene_measure(scene, schema)];
    struct area room = room_for_map(scene, area);
    struct area map = place_map(scene, room);
    struct heat_scale scale = heat_scale_of(heat->values, (size_t)heat->rows * heat->columns);
    draw_cells(scene, map, scale, measure->type);
    draw_labels_around(scene, map);

    int line = scene_line(scene);
    int key_y = scene_is_terminal(scene) ? (map.y + map.height + 1) / line * line
                                         : map.y + map.height + line / 3;
    struct pen pen = {scene->display, area.x, key_y, room.x + room.width};
    char *heading = column_heading(measure);
    pen_write(&pen, ROLE_DIM, "%s  ", heading);
    free(heading);
    heat_draw_key(&pen, scale, amount_text(measure->type, scale.least).text,
                  amount_text(measure->type, scale.most).text);
    static const char note[] = "cells merge pairs";
    if (SMALLER(heat->rows, heat->columns) < heat->owners.count && pen_has_room(&pen, sizeof note))
        pen_write(&pen, ROLE_DIM, note);

    const struct target *pair = &chart_selected_row(scene->chart, scene->view)->target;
    struct area cell = cell_area(heat, map, cell_of(heat, pair->subject, heat->rows),
                                 cell_of(heat, pair->receiver, heat->columns));
    scene_highlight(scene, cell);
    int table_x = LARGER(map.x + map.width, pen.x) + scene_width(scene, 2);
    if (has_table(scene, area))
        draw_table(scene,
                   (struct area){table_x, area.y, area.x + area.width - table_x, area.height});
}
