/* Pairs as a heat map, senders or origins down and their peers across, with its table where there
 * is room. Where ranks outnumber the cells, a cell has the sum of its pairs. */
#include "render/charts/graphics.h"

#include "analysis/mpi/traffic.h"
#include "base/text/text.h"
#include "render/charts/pair_map.h"

#include <math.h>
#include <stdlib.h>

/* In characters. */
enum { WIDEST_LABEL = 16, TABLE_WIDTH = 64 };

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

/* All cells but the last hold equally many ranks or nodes, or the sums would show stripes that are
 * not in the data. A power of two tends to agree with the nodes, and gives round labels. */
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

static void name_owner(const struct chart_scene *scene, uint32_t owner, buffer *text) {
    buffer_set(text, by_node(scene) ? scene->timeline->trace->definitions->nodes.items[owner]
                                    : format_integer(owner).text);
}

static void label_owner(const void *context, enum pair_side side, uint32_t place, buffer *text) {
    const struct chart_scene *scene = context;
    const struct heat *heat = &scene->chart->heat;
    size_t each = owners_per_cell(heat, side == SIDE_DOWN ? heat->rows : heat->columns);
    name_owner(scene, heat->owners.items[place * each], text);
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

void prepare_matrix(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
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

static struct area first_cell(const struct chart_scene *scene, struct area room) {
    const struct heat *heat = &scene->chart->heat;
    int line = scene_line(scene);
    int width = SMALLER(room.width / (int)heat->columns, scene_width(scene, PAIR_CELL_WIDTH));
    int height = SMALLER(room.height / (int)heat->rows, scene_is_terminal(scene) ? line : 4 * line);
    if (!scene_is_terminal(scene) && height < line)
        width = SMALLER(width, height);
    return (struct area){room.x, room.y, LARGER(width, 1), LARGER(height, 1)};
}

void draw_matrix(const struct chart_scene *scene, struct area area) {
    const struct heat *heat = &scene->chart->heat;
    const struct target *pair = &chart_selected_row(scene->chart, scene->view)->target;
    struct area room = room_for_map(scene, area);
    buffer last = {0};
    name_owner(scene, *array_last(&heat->owners), &last);
    struct pair_map map = {.heat = heat,
                           .cell = first_cell(scene, room),
                           .label = label_owner,
                           .context = scene,
                           .label_width =
                               SMALLER(text_width(buffer_text(&last)), PAIR_CELL_WIDTH - 1),
                           .label_role = ROLE_DIM,
                           .selected = {cell_of(heat, pair->subject, heat->rows),
                                        cell_of(heat, pair->receiver, heat->columns)},
                           .merges_pairs = SMALLER(heat->rows, heat->columns) < heat->owners.count,
                           .right = room.x + room.width,
                           .has_table = has_table(scene, area)};
    draw_pair_map(scene, &map, area);
    array_free(&last);
}
