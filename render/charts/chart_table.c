/* A sheet as a table that fits its area, with a bar for each row. */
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

struct table {
    const struct chart_scene *scene;
    const struct sheet *sheet;
    struct area area;
    uint32_t first_row;
    uint32_t end_row;
    int widths[TABLE_MAX_COLUMNS]; /* 0 for a column that is left out. */
    int bar_width;
};

static char *heading_of(const struct table *table, size_t column) {
    struct order order = table->sheet->order;
    char *name = column_heading(&table->sheet->shape.columns[column]);
    char *text = string_format("%s%s", name,
                               order.column != column ? ""
                               : order.descending     ? " ▾"
                                                      : " ▴");
    free(name);
    return text;
}

static int width_of_rows(const struct table *table, size_t column, size_t first, size_t end) {
    int width = 0;
    for (size_t row = first; row < SMALLER(end, table->sheet->rows.count); row++) {
        char *text = cell_text(&table->sheet->shape, column,
                               &table->sheet->rows.items[row].cells[column], WIDEST_TEXT);
        width = LARGER(width, text_width(text));
        free(text);
    }
    return width;
}

/* The first rows count wherever the table is scrolled, so that columns mostly stay put. */
static void measure_columns(struct table *table) {
    for (size_t column = 0; column < table->sheet->shape.column_count; column++) {
        if (!sheet_shows_column(table->sheet, column))
            continue;
        char *heading = heading_of(table, column);
        int top = width_of_rows(table, column, 0, MEASURED_ROWS);
        int shown = width_of_rows(table, column, table->first_row, table->end_row);
        int heading_width =
            text_width(heading) + (table->sheet->shape.columns[column].is_group ? 2 : 0);
        table->widths[column] = LARGER(heading_width, LARGER(top, shown));
        free(heading);
    }
}

static int width_left(const struct table *table) {
    int left =
        table->area.width / scene_width(table->scene, 1) - (table->scene->interactive ? MARKER : 0);
    for (size_t column = 0; column < table->sheet->shape.column_count; column++)
        left -= table->widths[column] ? table->widths[column] + GAP : 0;
    return left;
}

static void narrow_texts(struct table *table, int narrowest, int wanted_left) {
    while (width_left(table) < wanted_left) {
        int *widest = NULL;
        for (size_t column = 0; column < table->sheet->shape.column_count; column++)
            if (cell_is_text(table->sheet->shape.columns[column].type) &&
                table->widths[column] > (widest ? *widest : narrowest))
                widest = &table->widths[column];
        if (!widest)
            return;
        --*widest;
    }
}

static void widen_texts(struct table *table, const int *full_widths, int wanted_left) {
    for (size_t column = 0; column < table->sheet->shape.column_count; column++)
        while (table->widths[column] > 0 && table->widths[column] < full_widths[column] &&
               width_left(table) > wanted_left)
            table->widths[column]++;
}

/* In the order in which columns are left out. */
enum worth { WORTH_SPARE, WORTH_FIGURE, WORTH_NAME, WORTH_KEEPING };

static enum worth worth_of(const struct table *table, size_t column) {
    const struct table_shape *shape = &table->sheet->shape;
    const struct table_column *about = &shape->columns[column];
    uint32_t measure = scene_measure(table->scene, shape);
    if (column == 0 || column == measure || column == table->sheet->order.column)
        return WORTH_KEEPING;
    if (about->spare)
        return WORTH_SPARE;
    bool is_figure = column_is_amount(about) || about->type == CELL_INSTANT;
    return measure != NONE && column < measure && !is_figure ? WORTH_NAME : WORTH_FIGURE;
}

/* From the right. */
static void drop_columns(struct table *table, enum worth worth, int wanted_left) {
    size_t column = table->sheet->shape.column_count;
    while (column-- > 0 && width_left(table) < wanted_left)
        if (worth_of(table, column) <= worth)
            table->widths[column] = 0;
}

/* A minimum says little without its maximum. */
static void drop_partial_spread(struct table *table) {
    struct spread spread;
    if (!shape_spread(&table->sheet->shape, &spread) || table->widths[spread.most] > 0)
        return;
    const uint32_t others[] = {spread.least, spread.mean};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (worth_of(table, others[i]) != WORTH_KEEPING)
            table->widths[others[i]] = 0;
}

/* Long names give way first, then figures, then the bar, and last the columns of names. */
static void fit_columns(struct table *table, bool has_bar) {
    int wanted_left = has_bar ? NARROWEST_BAR : -GAP;
    int total = table->area.width / scene_width(table->scene, 1);
    int roomy_left = has_bar ? LARGER(total / 5, NARROWEST_BAR) : -GAP;
    int full_widths[TABLE_MAX_COLUMNS];
    memcpy(full_widths, table->widths, sizeof full_widths);
    narrow_texts(table, LARGER(total / 3, NARROWEST_TEXT), roomy_left);
    drop_columns(table, WORTH_SPARE, wanted_left);
    narrow_texts(table, LARGER(total / 4, NARROWEST_TEXT), wanted_left);
    drop_columns(table, WORTH_FIGURE, wanted_left);
    drop_partial_spread(table);
    narrow_texts(table, NARROWEST_TEXT / 2, -GAP);
    drop_columns(table, WORTH_NAME, -GAP);
    widen_texts(table, full_widths, roomy_left);
    table->bar_width = has_bar ? width_left(table) : 0;
}

static int left_edge(const struct table *table) {
    return table->area.x + (table->scene->interactive ? MARKER : 0);
}

/* Returns where the next column begins. */
static int draw_cell(const struct table *table, size_t column, int x, int y, const char *text,
                     enum role role) {
    const struct chart_scene *scene = table->scene;
    int right =
        SMALLER(x + scene_width(scene, table->widths[column]), table->area.x + table->area.width);
    if (cell_is_text(table->sheet->shape.columns[column].type))
        display_text(scene->display, x, y, right - x, text, paint_of(role));
    else if (x + scene_width(scene, table->widths[column]) == right)
        scene_text_before(scene, right, y, text, role);
    return x + scene_width(scene, table->widths[column] + GAP);
}

static void draw_headings(const struct table *table) {
    const struct chart_scene *scene = table->scene;
    int x = left_edge(table);
    uint32_t last_column = NONE;
    for (uint32_t column = 0; column < table->sheet->shape.column_count; column++) {
        const struct table_column *about = &table->sheet->shape.columns[column];
        scene->chart->column_ends[column] = 0;
        if (table->widths[column] == 0)
            continue;
        char *heading = heading_of(table, column);
        x = draw_cell(table, column, x, table->area.y, heading,
                      column == table->sheet->order.column ? ROLE_ACCENT : ROLE_DIM);
        if (about->is_group)
            display_swatch(scene->display, x - scene_width(scene, text_width(heading) + GAP + 2),
                           table->area.y, group_paint(about->group));
        scene->chart->column_ends[column] = x;
        last_column = column;
        free(heading);
    }
    struct short_text caption = bar_caption(scene, last_column);
    if (text_width(caption.text) <= table->bar_width)
        display_text(scene->display, x, table->area.y, scene_width(scene, table->bar_width),
                     caption.text, paint_of(ROLE_DIM));
}

static void draw_row(const struct table *table, uint32_t row, int y, double most) {
    const struct chart_scene *scene = table->scene;
    int x = left_edge(table);
    if (!scene_is_terminal(scene) && (row - table->first_row) % 2 == 0) {
        int air = (scene_row_height(scene) - scene_line(scene)) / 2;
        display_add(scene->display, ITEM_BOX,
                    (struct area){x, y - air, table->area.width, scene_row_height(scene)},
                    paint_of(ROLE_LANE));
    }
    for (size_t column = 0; column < table->sheet->shape.column_count; column++) {
        if (table->widths[column] == 0)
            continue;
        const struct cell *cell = &table->sheet->rows.items[row].cells[column];
        char *text = cell_label(&table->sheet->shape, column, cell,
                                cell_is_text(table->sheet->shape.columns[column].type)
                                    ? table->widths[column]
                                    : WIDEST_TEXT);
        x = draw_cell(table, column, x, y, text, cell->absent ? ROLE_DIM : ROLE_TEXT);
        free(text);
    }
    if (table->bar_width > 0)
        draw_row_bar(scene, row,
                     (struct area){x, y, scene_width(scene, table->bar_width), scene_line(scene)},
                     most);
    if (scene->interactive && row == scene_row(scene)) {
        display_text(scene->display, table->area.x, y, 1, "›", paint_of(ROLE_ACCENT));
        scene_highlight(scene, (struct area){table->area.x, y,
                                             SMALLER(x - 1 - table->area.x, table->area.width),
                                             scene_line(scene)});
    }
}

void draw_table(const struct chart_scene *scene, struct area area) {
    struct chart *chart = scene->chart;
    struct table table = {.scene = scene, .sheet = &chart->sheet, .area = area};
    int height = scene_row_height(scene);
    uint32_t page = (uint32_t)LARGER(area.height / height - 1, 0);
    bool overflows = !scene->interactive &&
                     chart->sheet.total > SMALLER(chart->sheet.rows.count, page) && page > 1;
    page = (uint32_t)SMALLER(page - overflows, chart->sheet.rows.count);
    table.first_row = chart_scroll(chart, scene_row(scene), page, chart->sheet.rows.count);
    table.end_row = (uint32_t)SMALLER(table.first_row + page, chart->sheet.rows.count);
    if (scene->interactive)
        chart->excerpt =
            (struct excerpt){"rows", table.first_row, table.end_row, chart->sheet.total};
    chart->row_height = height;
    chart->rows_area = (struct area){area.x, area.y + height, area.width,
                                     (int)(table.end_row - table.first_row) * height};

    double most = longest_bar(scene);
    measure_columns(&table);
    fit_columns(&table, most > 0);
    draw_headings(&table);
    int y = chart->rows_area.y;
    for (uint32_t row = table.first_row; row < table.end_row; row++, y += height)
        draw_row(&table, row, y, most);
    struct pen pen = {scene->display, area.x, y, area.x + area.width};
    if (overflows)
        pen_write(&pen, ROLE_DIM, "… and %s",
                  format_counted(chart->sheet.total - page, "more row").text);
}
