/* Tables for scripts: CSV and JSON. */
#include "report/table.h"

#include "base/memory.h"
#include "base/text/text.h"
#include "base/text/units.h"

#include <string.h>

const char *const table_format_names[TABLE_FORMATS] = {"text", "csv", "json", "dot"};

struct printer {
    struct table_sink sink;
    FILE *out;
    struct table_schema schema;
    uint64_t rows;
};

static void print_number(const struct printer *printer, enum cell_type type,
                         const struct cell *cell) {
    uint64_t per_second = printer->schema.ticks_per_second;
    if (type == CELL_RATIO)
        fprintf(printer->out, "%.6f", cell->real);
    else if (type == CELL_SECONDS)
        fprintf(printer->out, "%.*f", exact_decimals(per_second), cell->real);
    else if (cell_is_real(type))
        fprintf(printer->out, "%.15g", cell->real);
    else if (type == CELL_LENGTH || type == CELL_INSTANT)
        fputs(format_seconds(cell->number, per_second, exact_decimals(per_second)).text,
              printer->out);
    else
        fputs(format_integer(cell->number).text, printer->out);
}

/* Spreadsheets run a cell that starts like a formula, unless an apostrophe comes first. */
static void print_csv_text(FILE *out, const char *text) {
    char first = text[strspn(text, " ")];
    bool quoted = strpbrk(text, "\",;") != NULL;
    if (quoted)
        fputc('"', out);
    if (first && strchr("=+-@", first))
        fputc('\'', out);
    char bytes[TEXT_MAX_BYTES + 1];
    while (*(text = text_print_plain(out, text, "\""))) {
        uint32_t character = text_take_printable(&text);
        fputs(character == '"' ? "\"\"" : text_encode(character, bytes), out);
    }
    if (quoted)
        fputc('"', out);
}

static void begin_csv(struct table_sink *sink, const struct table_schema *schema) {
    struct printer *printer = (struct printer *)sink;
    printer->schema = *schema;
    for (size_t i = 0; i < schema->column_count; i++)
        fprintf(printer->out, "%s%s", i ? "," : "", schema->columns[i].name);
    fputc('\n', printer->out);
}

static bool print_csv_row(struct table_sink *sink, const struct table_row *row) {
    struct printer *printer = (struct printer *)sink;
    const struct cell *cells = row->cells;
    for (size_t i = 0; i < printer->schema.column_count; i++) {
        if (i > 0)
            fputc(',', printer->out);
        if (cells[i].absent)
            continue;
        if (cell_is_text(printer->schema.columns[i].type))
            print_csv_text(printer->out, cells[i].text);
        else
            print_number(printer, printer->schema.columns[i].type, &cells[i]);
    }
    fputc('\n', printer->out);
    return !ferror(printer->out);
}

static void end_csv(struct table_sink *sink, uint64_t rows) {
    (void)sink, (void)rows;
}

static void begin_json(struct table_sink *sink, const struct table_schema *schema) {
    struct printer *printer = (struct printer *)sink;
    printer->schema = *schema;
    fprintf(printer->out, "{\"report\": \"%s\", \"rows\": [", schema->name);
}

static bool print_json_row(struct table_sink *sink, const struct table_row *row) {
    struct printer *printer = (struct printer *)sink;
    const struct cell *cells = row->cells;
    fputs(printer->rows++ ? ",\n  {" : "\n  {", printer->out);
    for (size_t i = 0; i < printer->schema.column_count; i++) {
        const struct table_column *column = &printer->schema.columns[i];
        fputs(i ? ", \"" : "\"", printer->out);
        fputs(column->name, printer->out);
        fputs("\": ", printer->out);
        if (cells[i].absent)
            fputs("null", printer->out);
        else if (cell_is_text(column->type))
            text_print_json(printer->out, cells[i].text);
        else
            print_number(printer, column->type, &cells[i]);
    }
    fputc('}', printer->out);
    return !ferror(printer->out);
}

static void end_json(struct table_sink *sink, uint64_t rows) {
    (void)rows;
    const struct printer *printer = (struct printer *)sink;
    fputs(printer->rows ? "\n]}\n" : "]}\n", printer->out);
}

struct table_sink *table_printer_new(enum table_format format, FILE *out) {

    struct printer *printer = memory_new(1, sizeof *printer);
    printer->sink = format == FORMAT_CSV
                        ? (struct table_sink){begin_csv, print_csv_row, end_csv}
                        : (struct table_sink){begin_json, print_json_row, end_json};
    printer->out = out;
    return &printer->sink;
}
