/* A stored table, fitted to its area, with a bar for each row. */
#include "render/charts/chart_parts.h"

#include "base/text/text.h"

#include <stdlib.h>
#include <string.h>

/* In characters. */
enum {
    GAP = 2,
    MARKER = 2,
    WIDEST_TEXT = 90,
    NARROWEST_TEXT = 18,
    NARROWEST_BAR = 12,
    MEASURED_ROWS = 60
};

struct grid_layout {
    const struct chart_scene *scene;
    const struct table *table;
    struct area area;
    uint32_t first_row;
    uint32_t end_row;
    int widths[TABLE_MAX_COLUMNS]; /* 0 for a column that is left out. */
    int bar_width;
};

static char *heading_of(const struct grid_layout *layout, size_t column) {
    struct order order = layout->table->order;
    char *name = column_heading(&layout->table->schema.columns[column]);
    char *text = string_format("%s%s", name,
                               order.column != column ? ""
                               : order.descending     ? " ▾"
                                                      : " ▴");
    free(name);
    return text;
}

static int width_of_rows(const struct grid_layout *layout, size_t column, size_t first,
                         size_t end) {
    int width = 0;
    for (size_t row = first; row < SMALLER(end, layout->table->rows.count); row++) {
        char *text = cell_text(&layout->table->schema, column,
                               &layout->table->rows.items[row].cells[column], WIDEST_TEXT);
        width = LARGER(width, text_width(text));
        free(text);
    }
    return width;
}

/* The first rows count wherever the table is scrolled, so that columns mostly stay put. */
static void measure_columns(struct grid_layout *layout) {
    for (size_t column = 0; column < layout->table->schema.column_count; column++) {
        if (!table_shows_column(layout->table, column))
            continue;
        char *heading = heading_of(layout, column);
        int top = width_of_rows(layout, column, 0, MEASURED_ROWS);
        int shown = width_of_rows(layout, column, layout->first_row, layout->end_row);
        int heading_width =
            text_width(heading) + (layout->table->schema.columns[column].is_group ? 2 : 0);
        layout->widths[column] = LARGER(heading_width, LARGER(top, shown));
        free(heading);
    }
}

static int width_left(const struct grid_layout *layout) {
    int left = layout->area.width / scene_width(layout->scene, 1) -
               (layout->scene->interactive ? MARKER : 0);
    for (size_t column = 0; column < layout->table->schema.column_count; column++)
        left -= layout->widths[column] ? layout->widths[column] + GAP : 0;
    return left;
}

static void narrow_texts(struct grid_layout *layout, int narrowest, int wanted_left) {
    while (width_left(layout) < wanted_left) {
        int *widest = NULL;
        for (size_t column = 0; column < layout->table->schema.column_count; column++)
            if (cell_is_text(layout->table->schema.columns[column].type) &&
                layout->widths[column] > (widest ? *widest : narrowest))
                widest = &layout->widths[column];
        if (!widest)
            return;
        --*widest;
    }
}

static void widen_texts(struct grid_layout *layout, const int *full_widths, int wanted_left) {
    for (size_t column = 0; column < layout->table->schema.column_count; column++)
        while (layout->widths[column] > 0 && layout->widths[column] < full_widths[column] &&
               width_left(layout) > wanted_left)
            layout->widths[column]++;
}

/* Columns of less worth are left out first. */
enum worth { WORTH_SPARE, WORTH_FIGURE, WORTH_NAME, WORTH_KEEPING };

static enum worth worth_of(const struct grid_layout *layout, size_t column) {
    const struct table_schema *schema = &layout->table->schema;
    const struct table_column *about = &schema->columns[column];
    uint32_t measure = scene_measure(layout->scene, schema);
    if (column == 0 || column == measure || column == layout->table->order.column)
        return WORTH_KEEPING;
    if (about->spare)
        return WORTH_SPARE;
    bool is_figure = column_is_amount(about) || about->type == CELL_INSTANT;
    return measure != NONE && column < measure && !is_figure ? WORTH_NAME : WORTH_FIGURE;
}

/* Drops columns of at most this worth, from the right, until there is room. */
static void drop_columns(struct grid_layout *layout, enum worth worth, int wanted_left) {
    size_t column = layout->table->schema.column_count;
    while (column-- > 0 && width_left(layout) < wanted_left)
        if (worth_of(layout, column) <= worth)
            layout->widths[column] = 0;
}

/* A minimum says little without its maximum. */
static void drop_partial_spread(struct grid_layout *layout) {
    struct spread spread;
    if (!schema_spread(&layout->table->schema, &spread) || layout->widths[spread.most] > 0)
        return;
    const uint32_t others[] = {spread.least, spread.mean};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (worth_of(layout, others[i]) != WORTH_KEEPING)
            layout->widths[others[i]] = 0;
}

/* Long names give way first, then figures, then the bar, and last the columns of names. */
static void fit_columns(struct grid_layout *layout, bool has_bar) {
    int wanted_left = has_bar ? NARROWEST_BAR : -GAP;
    int total = layout->area.width / scene_width(layout->scene, 1);
    int roomy_left = has_bar ? LARGER(total / 5, NARROWEST_BAR) : -GAP;
    int full_widths[TABLE_MAX_COLUMNS];
    memcpy(full_widths, layout->widths, sizeof full_widths);
    narrow_texts(layout, LARGER(total / 3, NARROWEST_TEXT), roomy_left);
    drop_columns(layout, WORTH_SPARE, wanted_left);
    narrow_texts(layout, LARGER(total / 4, NARROWEST_TEXT), wanted_left);
    drop_columns(layout, WORTH_FIGURE, wanted_left);
    drop_partial_spread(layout);
    narrow_texts(layout, NARROWEST_TEXT / 2, -GAP);
    drop_columns(layout, WORTH_NAME, -GAP);
    widen_texts(layout, full_widths, roomy_left);
    layout->bar_width = has_bar ? width_left(layout) : 0;
}

static int left_edge(const struct grid_layout *layout) {
    return layout->area.x + (layout->scene->interactive ? MARKER : 0);
}

/* Returns where the next column begins. */
static int draw_cell(const struct grid_layout *layout, size_t column, int x, int y,
                     const char *text, enum role role) {
    const struct chart_scene *scene = layout->scene;
    int right = SMALLER(x + scene_width(scene, layout->widths[column]),
                        layout->area.x + layout->area.width);
    if (cell_is_text(layout->table->schema.columns[column].type))
        display_text(scene->display, x, y, right - x, text, paint_of(role));
    else if (x + scene_width(scene, layout->widths[column]) == right)
        scene_text_before(scene, right, y, text, role);
    return x + scene_width(scene, layout->widths[column] + GAP);
}

static void draw_headings(const struct grid_layout *layout) {
    const struct chart_scene *scene = layout->scene;
    int x = left_edge(layout);
    uint32_t last_column = NONE;
    for (uint32_t column = 0; column < layout->table->schema.column_count; column++) {
        const struct table_column *about = &layout->table->schema.columns[column];
        scene->chart->column_ends[column] = 0;
        if (layout->widths[column] == 0)
            continue;
        char *heading = heading_of(layout, column);
        x = draw_cell(layout, column, x, layout->area.y, heading,
                      column == layout->table->order.column ? ROLE_ACCENT : ROLE_DIM);
        if (about->is_group)
            display_swatch(scene->display, x - scene_width(scene, text_width(heading) + GAP + 2),
                           layout->area.y, group_paint(about->group));
        scene->chart->column_ends[column] = x;
        last_column = column;
        free(heading);
    }
    struct short_text caption = bar_caption(scene, last_column);
    if (text_width(caption.text) <= layout->bar_width)
        display_text(scene->display, x, layout->area.y, scene_width(scene, layout->bar_width),
                     caption.text, paint_of(ROLE_DIM));
}

static void draw_row(const struct grid_layout *layout, uint32_t row, int y, double most) {
    const struct chart_scene *scene = layout->scene;
    int x = left_edge(layout);
    if (!scene_is_terminal(scene) && (row - layout->first_row) % 2 == 0) {
        int air = (scene_row_height(scene) - scene_line(scene)) / 2;
        display_add(scene->display, ITEM_BOX,
                    (struct area){x, y - air, layout->area.width, scene_row_height(scene)},
                    paint_of(ROLE_LANE));
    }
    for (size_t column = 0; column < layout->table->schema.column_count; column++) {
        if (layout->widths[column] == 0)
            continue;
        const struct cell *cell = &layout->table->rows.items[row].cells[column];
        char *text = cell_label(&layout->table->schema, column, cell,
                                cell_is_text(layout->table->schema.columns[column].type)
                                    ? layout->widths[column]
                                    : WIDEST_TEXT);
        x = draw_cell(layout, column, x, y, text, cell->absent ? ROLE_DIM : ROLE_TEXT);
        free(text);
    }
    if (layout->bar_width > 0)
        draw_row_bar(scene, row,
                     (struct area){x, y, scene_width(scene, layout->bar_width), scene_line(scene)},
                     most);
    if (scene->interactive && row == scene_row(scene)) {
        display_text(scene->display, layout->area.x, y, 1, "›", paint_of(ROLE_ACCENT));
        scene_highlight(scene, (struct area){layout->area.x, y,
                                             SMALLER(x - 1 - layout->area.x, layout->area.width),
                                             scene_line(scene)});
    }
}

void draw_table(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
    struct grid_layout layout = {.scene = scene, .table = &chart->table, .area = area};
    int height = scene_row_height(scene);
    uint32_t page = (uint32_t)LARGER(area.height / height - 1, 0);
    bool overflows = !scene->interactive &&
                     chart->table.total > SMALLER(chart->table.rows.count, page) && page > 1;
    page = (uint32_t)SMALLER(page - overflows, chart->table.rows.count);
    layout.first_row = chart_scroll(chart, scene_row(scene), page, chart->table.rows.count);
    layout.end_row = (uint32_t)SMALLER(layout.first_row + page, chart->table.rows.count);
    if (scene->interactive)
        chart->excerpt =
            (struct excerpt){"rows", layout.first_row, layout.end_row, chart->table.total};
    chart->row_height = height;
    chart->rows_area = (struct area){area.x, area.y + height, area.width,
                                     (int)(layout.end_row - layout.first_row) * height};

    double most = longest_bar(scene);
    measure_columns(&layout);
    fit_columns(&layout, most > 0);
    draw_headings(&layout);
    int y = chart->rows_area.y;
    for (uint32_t row = layout.first_row; row < layout.end_row; row++, y += height)
        draw_row(&layout, row, y, most);
    struct pen pen = {scene->display, area.x, y, area.x + area.width};
    if (overflows)
        pen_write(&pen, ROLE_DIM, "… and %s",
                  format_counted(chart->table.total - page, "more row").text);
}
