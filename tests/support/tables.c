#include "tests/support/tables.h"

#include "tests/support/check.h"

#include <string.h>

static void begin(struct table_sink *sink, const struct table_shape *shape) {
    ((struct kept_table *)sink)->shape = *shape;
}

static bool keep_row(struct table_sink *sink, const struct cell *cells) {
    struct kept_table *table = (struct kept_table *)sink;
    for (size_t column = 0; column < table->shape.column_count; column++) {
        struct cell cell = cells[column];
        if (cell.text) {
            array_push(&table->texts, string_copy(cell.text));
            cell.text = *array_last(&table->texts);
        }
        array_push(&table->cells, cell);
    }
    table->rows++;
    return true;
}

static void end(struct table_sink *sink, uint64_t rows) {
    check_equal(rows, ((struct kept_table *)sink)->rows);
}

static void run(const char *name, const struct report_request *request, struct table_sink *sink) {
    struct error error;
    const struct report *report = report_find(name, &error);
    check(report);
    report_run(report, request, sink);
}

struct kept_table table_keep(const char *report, const struct report_request *request) {
    struct kept_table table = {.sink = {begin, keep_row, end}};
    run(report, request, &table.sink);
    return table;
}

void table_free(struct kept_table *table) {
    array_each(text, &table->texts)
        free(*text);
    array_free(&table->texts);
    array_free(&table->cells);
}

const struct cell *table_cell(const struct kept_table *table, size_t row, const char *column) {
    check(row < table->rows);
    for (size_t i = 0; i < table->shape.column_count; i++)
        if (strcmp(table->shape.columns[i].name, column) == 0)
            return &table->cells.items[row * table->shape.column_count + i];
    check_failed(__FILE__, __LINE__, "%s has no column %s", table->shape.name, column);
}

char *table_print(const char *report, const struct report_request *request,
                  enum table_format format) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    struct table_sink *printer = table_printer_new(format, out);
    run(report, request, printer);
    free(printer);
    fclose(out);
    return text;
}
