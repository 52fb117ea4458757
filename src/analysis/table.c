/* Tables for scripts: CSV and JSON. */
#include "analysis/table.h"

#include "base/memory.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

const char *const table_format_names[TABLE_FORMATS] = {"text", "csv", "json"};

struct printer {
    struct table_sink sink;
    FILE *out;
    struct table_shape shape;
    uint64_t rows;
};

static void print_number(const struct printer *printer, enum cell_type type,
                         const struct cell *cell) {
    uint64_t per_second = printer->shape.ticks_per_second;
    if (type == CELL_RATIO)
        fprintf(printer->out, "%.6f", cell->ratio);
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
    while (*text) {
        uint32_t character = text_take_printable(&text);
        fputs(character == '"' ? "\"\"" : text_encode(character, bytes), out);
    }
    if (quoted)
        fputc('"', out);
}

static void begin_csv(struct table_sink *sink, const struct table_shape *shape) {
    struct printer *printer = (struct printer *)sink;
    printer->shape = *shape;
    for (size_t i = 0; i < shape->column_count; i++)
        fprintf(printer->out, "%s%s", i ? "," : "", shape->columns[i].name);
    fputc('\n', printer->out);
}

static bool print_csv_row(struct table_sink *sink, const struct cell *cells) {
    struct printer *printer = (struct printer *)sink;
    for (size_t i = 0; i < printer->shape.column_count; i++) {
        if (i > 0)
            fputc(',', printer->out);
        if (cells[i].absent)
            continue;
        if (printer->shape.columns[i].type == CELL_TEXT)
            print_csv_text(printer->out, cells[i].text);
        else
            print_number(printer, printer->shape.columns[i].type, &cells[i]);
    }
    fputc('\n', printer->out);
    return !ferror(printer->out);
}

static void end_csv(struct table_sink *sink, uint64_t rows) {
    (void)sink, (void)rows;
}

/* All but printable ASCII is escaped, so the file is also safe to show on a terminal. */
static void print_json_text(FILE *out, const char *text) {
    fputc('"', out);
    while (*text) {
        uint32_t character = text_take(&text);
        if (character == '"' || character == '\\')
            fprintf(out, "\\%c", (char)character);
        else if (character >= ' ' && character <= '~')
            fputc((int)character, out);
        else if (character <= 0xffff)
            fprintf(out, "\\u%04x", character);
        else
            fprintf(out, "\\u%04x\\u%04x", 0xd800 + ((character - 0x10000) >> 10),
                    0xdc00 + (character & 0x3ff));
    }
    fputc('"', out);
}

static void begin_json(struct table_sink *sink, const struct table_shape *shape) {
    struct printer *printer = (struct printer *)sink;
    printer->shape = *shape;
    fprintf(printer->out, "{\"report\": \"%s\", \"rows\": [", shape->name);
}

static bool print_json_row(struct table_sink *sink, const struct cell *cells) {
    struct printer *printer = (struct printer *)sink;
    fputs(printer->rows++ ? ",\n  {" : "\n  {", printer->out);
    for (size_t i = 0; i < printer->shape.column_count; i++) {
        const struct table_column *column = &printer->shape.columns[i];
        fprintf(printer->out, "%s\"%s\": ", i ? ", " : "", column->name);
        if (cells[i].absent)
            fputs("null", printer->out);
        else if (column->type == CELL_TEXT)
            print_json_text(printer->out, cells[i].text);
        else
            print_number(printer, column->type, &cells[i]);
    }
    fputc('}', printer->out);
    return !ferror(printer->out);
}

static void end_json(struct table_sink *sink, uint64_t rows) {
    fputs(rows ? "\n]}\n" : "]}\n", ((struct printer *)sink)->out);
}

struct table_sink *table_printer_new(enum table_format format, FILE *out) {
    if (format == FORMAT_TEXT)
        return text_printer_new(out);
    struct printer *printer = memory_new(1, sizeof *printer);
    printer->sink = format == FORMAT_CSV
                        ? (struct table_sink){begin_csv, print_csv_row, end_csv}
                        : (struct table_sink){begin_json, print_json_row, end_json};
    printer->out = out;
    return &printer->sink;
}
