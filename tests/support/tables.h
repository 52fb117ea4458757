/* Runs a report, and keeps what it gives. */
#ifndef TVIEW_TESTS_TABLES_H
#define TVIEW_TESTS_TABLES_H

#include "analysis/report.h"

struct kept_table {
    struct table_sink sink;
    struct table_schema schema;
    size_t rows;
    uint64_t total; /* As the report counts its rows, also those past its top. */
    ARRAY(struct cell) cells;
    ARRAY(struct target) targets;
    ARRAY(char *) texts;
};

struct kept_table table_keep(const char *report, const struct report_request *request);
void kept_table_free(struct kept_table *table);

/* A column that is not there fails the test. */
const struct cell *table_cell(const struct kept_table *table, size_t row, const char *column);

static inline uint64_t table_number(const struct kept_table *table, size_t row,
                                    const char *column) {
    return (uint64_t)table_cell(table, row, column)->number;
}

/* Empty if it is absent. */
static inline const char *table_text(const struct kept_table *table, size_t row,
                                     const char *column) {
    const struct cell *cell = table_cell(table, row, column);
    return cell->absent ? "" : cell->text;
}

/* Allows for rounding, and no more. */
void table_check_real(const struct kept_table *table, size_t row, const char *column,
                      double wanted);

/* The report as it is printed. The caller frees it. */
char *printed_report(const char *report, const struct report_request *request,
                     enum table_format format);

#endif
