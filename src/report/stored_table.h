/* A table kept in memory, which can be sorted and limited to its first rows. */
#ifndef TVIEW_REPORT_STORED_TABLE_H
#define TVIEW_REPORT_STORED_TABLE_H

#include "base/array.h"
#include "base/error.h"
#include "report/table.h"

struct order {
    uint32_t column; /* With NONE, and in ties, rows keep their order of arrival. */
    bool descending;
};

/* Finds a column by its name, with or without the "_s" of a time, in any letter case. */
bool schema_find_column(const struct table_schema *schema, const char *name, uint32_t *column,
                        struct error *error);

/* Parses COLUMN, COLUMN:asc or COLUMN:desc. Amounts descend by default. NULL or an empty text
 * leaves the rows unsorted. */
bool order_parse(const struct table_schema *schema, const char *text, struct order *order,
                 struct error *error);

struct stored_row {
    uint64_t arrival;
    struct target target;
    struct cell *cells; /* One allocation, with their texts. */
};

struct table {
    struct table_sink sink;
    struct table_schema schema;
    struct order order;
    size_t limit; /* 0 for all rows. */
    ARRAY(struct stored_row) rows;
    uint64_t total; /* How many rows the whole table has. */
    uint64_t arrived;
    bool trimmed; /* The first `limit` rows are in order, so a later row must beat the last. */
};

/* An empty table, to be filled through its sink. Memory grows with the limit, not with the table.
 */
struct table table_new(struct order order, size_t limit);
void table_free(struct table *table);

/* Hands the rows on to another sink. */
void table_hand_over(const struct table *table, struct table_sink *sink);

/* The value of a numeric cell, in the unit that scripts get. 0 if it is absent. */
double cell_value(const struct table_schema *schema, size_t column, const struct cell *cell);

static inline double table_value(const struct table *table, size_t row, size_t column) {
    return cell_value(&table->schema, column, &table->rows.items[row].cells[column]);
}

/* Whether text and charts show a column; see `optional` in table.h. */
bool table_shows_column(const struct table *table, size_t column);

#endif
