#include "report/sheet.h"

#include "base/text/suggest.h"
#include "report/lexicon.h"

#include <stdlib.h>
#include <string.h>

static bool names_column(const char *name, const struct table_column *column) {
    size_t length = strlen(name);
    return strncasecmp(name, column->name, length) == 0 &&
           (!column->name[length] || strcmp(column->name + length, "_s") == 0);
}

bool shape_find_column(const struct table_shape *shape, const char *name, uint32_t *column,
                       struct error *error) {
    const char *names[TABLE_MAX_COLUMNS];
    for (*column = 0; *column < shape->column_count; ++*column) {
        if (names_column(name, &shape->columns[*column]))
            return true;
        names[*column] = shape->columns[*column].name;
    }
    return choose_word(name, names, shape->column_count, "column", &(size_t){0}, error);
}

bool order_parse(const struct table_shape *shape, const char *text, struct order *order,
                 struct error *error) {
    static const char *const directions[] = {"asc", "desc"};
    *order = (struct order){.column = NONE};
    if (!text || !*text)
        return true;
    const char *colon = strchr(text, ':');
    char *name = string_format("%.*s", (int)strcspn(text, ":"), text);
    bool found = shape_find_column(shape, name, &order->column, error);
    free(name);
    size_t direction = found && column_is_amount(&shape->columns[order->column]);
    if (found && colon)
        found = choose_word(colon + 1, directions, COUNT_OF(directions), "direction", &direction,
                            error);
    order->descending = direction;
    return found;
}

/* Absent cells come last in either direction. */
static int compare_cells(const struct sheet *sheet, const struct cell *row_a,
                         const struct cell *row_b) {
    const struct cell *a = &row_a[sheet->order.column];
    const struct cell *b = &row_b[sheet->order.column];
    enum cell_type type = sheet->shape.columns[sheet->order.column].type;
    if (a->absent || b->absent)
        return COMPARE(a->absent, b->absent);
    int order = cell_is_text(type)   ? strcmp(a->text, b->text)
                : cell_is_real(type) ? COMPARE(a->real, b->real)
                                     : COMPARE(a->number, b->number);
    return sheet->order.descending ? COMPARE(0, order) : order;
}

static int compare_rows(const void *left, const void *right, void *sheet) {
    const struct sheet_row *a = left;
    const struct sheet_row *b = right;
    int order = compare_cells(sheet, a->cells, b->cells);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static void sort_and_trim(struct sheet *sheet) {
    if (sheet->order.column != NONE && sheet->rows.count > 1)
        qsort_r(sheet->rows.items, sheet->rows.count, sizeof *sheet->rows.items, compare_rows,
                sheet);
    while (sheet->limit && sheet->rows.count > sheet->limit) {
        free(sheet->rows.items[--sheet->rows.count].cells);
        sheet->trimmed = true;
    }
}

static bool holds_text(const struct table_shape *shape, const struct cell *cells, size_t column) {
    return cell_is_text(shape->columns[column].type) && !cells[column].absent;
}

static struct cell *copy_cells(const struct table_shape *shape, const struct cell *cells) {
    size_t size = shape->column_count * sizeof *cells;
    size_t text_size = 0;
    for (size_t column = 0; column < shape->column_count; column++)
        text_size += holds_text(shape, cells, column) ? strlen(cells[column].text) + 1 : 0;
    struct cell *copy = memcpy(memory_resize(NULL, size + text_size, 1), cells, size);
    char *text = (char *)copy + size;
    for (size_t column = 0; column < shape->column_count; column++) {
        if (holds_text(shape, cells, column)) {
            copy[column].text = text;
            text = stpcpy(text, cells[column].text) + 1;
        }
    }
    return copy;
}

static void begin(struct table_sink *sink, const struct table_shape *shape) {
    struct sheet *sheet = (struct sheet *)sink;
    sheet->shape = *shape;
    sheet->shape.lexicon =
        shape->definitions ? lexicon_new(shape->definitions, shape->other_definitions) : NULL;
}

static bool add_row(struct table_sink *sink, const struct table_row *row) {
    struct sheet *sheet = (struct sheet *)sink;
    if (sheet->order.column == NONE && sheet->limit && sheet->rows.count == sheet->limit)
        return false;
    if (sheet->trimmed &&
        compare_cells(sheet, row->cells, sheet->rows.items[sheet->limit - 1].cells) >= 0)
        return true;
    array_push(&sheet->rows, (struct sheet_row){sheet->arrived++, row->target,
                                                copy_cells(&sheet->shape, row->cells)});
    if (sheet->rows.count == 2 * sheet->limit)
        sort_and_trim(sheet);
    return true;
}

static void end(struct table_sink *sink, uint64_t rows) {
    struct sheet *sheet = (struct sheet *)sink;
    sort_and_trim(sheet);
    sheet->total = rows;
}

struct sheet sheet_new(struct order order, size_t limit) {
    return (struct sheet){.sink = {begin, add_row, end}, .order = order, .limit = limit};
}

void sheet_free(struct sheet *sheet) {
    array_each(row, &sheet->rows)
        free(row->cells);
    array_free(&sheet->rows);
    lexicon_free(sheet->shape.lexicon);
    sheet->shape.lexicon = NULL;
}

void sheet_replay(const struct sheet *sheet, struct table_sink *sink) {
    sink->begin(sink, &sheet->shape);
    struct table_row row = {.count = sheet->shape.column_count};
    array_each(kept, &sheet->rows) {
        row.target = kept->target;
        memcpy(row.cells, kept->cells, row.count * sizeof *row.cells);
        if (!sink->row(sink, &row))
            break;
    }
    sink->end(sink, sheet->total);
}

double cell_value(const struct table_shape *shape, size_t column, const struct cell *cell) {
    enum cell_type type = shape->columns[column].type;
    if (cell->absent || cell_is_text(type))
        return 0;
    if (type == CELL_LENGTH || type == CELL_INSTANT)
        return (double)cell->number / (double)shape->ticks_per_second;
    return cell_is_real(type) ? cell->real : (double)cell->number;
}

bool sheet_shows_column(const struct sheet *sheet, size_t column) {
    const struct table_column *about = &sheet->shape.columns[column];
    if (column == sheet->order.column)
        return true;
    if (about->for_scripts || !about->optional)
        return !about->for_scripts;
    for (size_t row = 0; row < sheet->rows.count; row++) {
        const struct cell *cells = sheet->rows.items[row].cells;
        if (holds_text(&sheet->shape, cells, column) ? *cells[column].text != '\0'
                                                     : sheet_value(sheet, row, column) != 0)
            return true;
    }
    return false;
}
