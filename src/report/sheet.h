/* A table kept in memory: in any order, and only its first rows if need be. */
#ifndef TVIEW_REPORT_SHEET_H
#define TVIEW_REPORT_SHEET_H

#include "base/array.h"
#include "base/error.h"
#include "report/table.h"

struct order {
    uint32_t column; /* NONE leaves the rows as they come; so do ties. */
    bool descending;
};

/* By its name, with or without the "_s" of a time, in any letter case. */
bool shape_find_column(const struct table_shape *shape, const char *name, uint32_t *column,
                       struct error *error);

/* COLUMN, COLUMN:asc or COLUMN:desc. Amounts descend unless it says otherwise. NULL and the empty
 * text are no order. */
bool order_parse(const struct table_shape *shape, const char *text, struct order *order,
                 struct error *error);

struct sheet_row {
    uint64_t arrival;
    struct target target;
    struct cell *cells; /* One allocation, with their texts. */
};

struct sheet {
    struct table_sink sink;
    struct table_shape shape;
    struct order order;
    size_t limit; /* 0 for all rows. */
    ARRAY(struct sheet_row) rows;
    uint64_t total; /* How many rows the whole table has. */
    uint64_t arrived;
    bool trimmed; /* The first `limit` rows are in order, so a later row must beat the last. */
};

/* An empty sheet, to be filled through its sink. Memory grows with the limit, not with the table.
 */
struct sheet sheet_new(struct order order, size_t limit);
void sheet_free(struct sheet *sheet);

/* Hands the rows on to another sink. */
void sheet_replay(const struct sheet *sheet, struct table_sink *sink);

/* A cell of any numeric type, in the unit that scripts get. 0 if it is absent. */
double cell_value(const struct table_shape *shape, size_t column, const struct cell *cell);

static inline double sheet_value(const struct sheet *sheet, size_t row, size_t column) {
    return cell_value(&sheet->shape, column, &sheet->rows.items[row].cells[column]);
}

/* Whether a column is of use to people: see `optional`. */
bool sheet_shows_column(const struct sheet *sheet, size_t column);

#endif
