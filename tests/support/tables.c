#include "tests/support/tables.h"

#include "tests/support/check.h"

#include <math.h>
#include <string.h>

static void begin(struct table_sink *sink, const struct table_schema *schema) {
    ((struct kept_table *)sink)->schema = *schema;
}

static bool keep_row(struct table_sink *sink, const struct table_row *row) {
    struct kept_table *table = (struct kept_table *)sink;
    for (size_t column = 0; column < table->schema.column_count; column++) {
        struct cell cell = row->cells[column];
        if (cell_is_text(table->schema.columns[column].type) && !cell.absent) {
            array_push(&table->texts, string_copy(cell.text));
            cell.text = *array_last(&table->texts);
        }
        array_push(&table->cells, cell);
    }
    check_equal(row->count, table->schema.column_count);
    array_push(&table->targets, row->target);
    table->rows++;
    return true;
}

static void end(struct table_sink *sink, uint64_t rows) {
    ((struct kept_table *)sink)->total = rows;
}

static const struct report *fitting_report(const char *name, const struct report_request *request) {
    struct error error;
    const struct report *report = report_find(name, &error);
    if (!report || !report_check(report, request, &error))
        check_failed(__FILE__, __LINE__, "%s", error.message);
    return report;
}

struct kept_table table_keep(const char *report, const struct report_request *request) {
    struct kept_table table = {.sink = {begin, keep_row, end}};
    report_run(fitting_report(report, request), request, &table.sink);
    check_equal(table.rows, request->top ? SMALLER(request->top, table.total) : table.total);
    return table;
}

void kept_table_free(struct kept_table *table) {
    array_each(text, &table->texts)
        free(*text);
    array_free(&table->texts);
    array_free(&table->cells);
    array_free(&table->targets);
}

const struct cell *table_cell(const struct kept_table *table, size_t row, const char *column) {
    check(row < table->rows);
    for (size_t i = 0; i < table->schema.column_count; i++)
        if (strcmp(table->schema.columns[i].name, column) == 0)
            return &table->cells.items[row * table->schema.column_count + i];
    check_failed(__FILE__, __LINE__, "%s has no column %s", table->schema.name, column);
}

void table_check_real(const struct kept_table *table, size_t row, const char *column,
                      double wanted) {
    const struct cell *cell = table_cell(table, row, column);
    if (cell->absent || !(fabs(cell->real - wanted) <= 1e-12 * fabs(wanted)))
        check_failed(__FILE__, __LINE__, "%s, row %zu: %s is %.15g, not %.15g", table->schema.name,
                     row, column, cell->real, wanted);
}

char *printed_report(const char *report, const struct report_request *request,
                     enum table_format format) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    report_print(fitting_report(report, request), request, format, out);
    fclose(out);
    return text;
}
