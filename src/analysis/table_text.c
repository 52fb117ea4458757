/* Tables for people. */
#include "analysis/table.h"

#include "base/buffer.h"
#include "base/text.h"
#include "base/units.h"

#include <string.h>

enum { SHOWN_ROWS = 30, WIDEST_TEXT = 56, WIDEST_LAST_TEXT = 400, BAR_WIDTH = 10 };

struct text_printer {
    struct table_sink sink;
    FILE *out;
    struct table_shape shape;
    size_t rows; /* The first is the heading. */
    char *texts[SHOWN_ROWS + 1][TABLE_MAX_COLUMNS];
};

static char *shortened(const char *text, int widest) {
    if (text_width(text) <= widest)
        return string_copy(text);
    const char *end = text;
    for (int width = 0; width < widest - 4;)
        width += character_width(text_take_printable(&end));
    return string_format("%.*s...", (int)(end - text), text);
}

static char *ratio_with_bar(double ratio) {
    int filled = (int)(ratio * BAR_WIDTH + 0.5);
    return string_format("%5.1f%% %-*.*s", 100 * ratio, BAR_WIDTH, filled, "##########");
}

/* In ASCII, for any terminal and any log file. */
static char *length_text(double seconds) {
    struct short_text length = format_duration(seconds);
    const char *micro = strstr(length.text, "µ");
    return micro ? string_format("%.*sus", (int)(micro - length.text), length.text)
                 : string_copy(length.text);
}

static char *cell_text(const struct table_shape *shape, size_t column, const struct cell *cell) {
    if (cell->absent)
        return string_copy("-");
    switch (shape->columns[column].type) {
    case CELL_TEXT:
        return shortened(cell->text,
                         column + 1 == shape->column_count ? WIDEST_LAST_TEXT : WIDEST_TEXT);
    case CELL_ID:
        return string_copy(format_integer(cell->number).text);
    case CELL_COUNT:
        return string_copy(format_grouped(cell->number).text);
    case CELL_BYTES:
        return string_copy(format_bytes((double)cell->number).text);
    case CELL_LENGTH:
        return length_text((double)cell->number / (double)shape->ticks_per_second);
    case CELL_INSTANT:
        return string_format("%s s", format_seconds(cell->number, shape->ticks_per_second, 9).text);
    default:
        return ratio_with_bar(cell->ratio);
    }
}

static char *heading(const struct table_column *column) {
    char *text =
        string_format("%-*s", column->type == CELL_RATIO ? BAR_WIDTH + 6 : 0, column->name);
    if (column->type == CELL_LENGTH || column->type == CELL_INSTANT)
        text[strlen(text) - strlen("_s")] = '\0';
    for (char *underscore = text; (underscore = strchr(underscore, '_'));)
        *underscore = ' ';
    return text;
}

static void begin(struct table_sink *sink, const struct table_shape *shape) {
    struct text_printer *printer = (struct text_printer *)sink;
    printer->shape = *shape;
    for (size_t column = 0; column < shape->column_count; column++)
        printer->texts[0][column] = heading(&shape->columns[column]);
    printer->rows = 1;
}

static bool add_row(struct table_sink *sink, const struct cell *cells) {
    struct text_printer *printer = (struct text_printer *)sink;
    if (printer->rows > SHOWN_ROWS)
        return false;
    for (size_t column = 0; column < printer->shape.column_count; column++)
        printer->texts[printer->rows][column] = cell_text(&printer->shape, column, &cells[column]);
    printer->rows++;
    return true;
}

static void print_line(FILE *out, buffer *line) {
    while (line->count > 0 && line->items[line->count - 1] == ' ')
        line->items[--line->count] = '\0';
    text_print(out, buffer_text(line));
    fputc('\n', out);
    array_free(line);
}

static void print_grid(const struct text_printer *printer) {
    int widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t row = 0; row < printer->rows; row++)
        for (size_t column = 0; column < printer->shape.column_count; column++)
            widths[column] = LARGER(widths[column], text_width(printer->texts[row][column]));
    for (size_t row = 0; row < printer->rows; row++) {
        buffer line = {0};
        for (size_t column = 0; column < printer->shape.column_count; column++) {
            const char *text = printer->texts[row][column];
            int padding = widths[column] - text_width(text);
            int before = printer->shape.columns[column].type == CELL_TEXT ? 0 : padding;
            buffer_format(&line, "%*s%s%*s  ", before, "", text, padding - before, "");
        }
        print_line(printer->out, &line);
    }
}

/* A table that describes one thing reads better down the page. */
static void print_single_row(const struct text_printer *printer) {
    for (size_t column = 0; column < printer->shape.column_count; column++) {
        buffer line = {0};
        buffer_format(&line, "%-13s%s", printer->texts[0][column], printer->texts[1][column]);
        print_line(printer->out, &line);
    }
}

static void end(struct table_sink *sink, uint64_t rows) {
    struct text_printer *printer = (struct text_printer *)sink;
    if (!printer->shape.if_empty)
        print_single_row(printer);
    else if (rows == 0)
        fprintf(printer->out, "%s\n", printer->shape.if_empty);
    else
        print_grid(printer);
    if (rows > SHOWN_ROWS)
        fprintf(printer->out, "... and %s more; --format csv gives all rows\n",
                format_grouped(rows - SHOWN_ROWS).text);
    for (size_t row = 0; row < printer->rows; row++)
        for (size_t column = 0; column < printer->shape.column_count; column++)
            free(printer->texts[row][column]);
}

struct table_sink *text_printer_new(FILE *out) {
    struct text_printer *printer = memory_new(1, sizeof *printer);
    printer->sink = (struct table_sink){begin, add_row, end};
    printer->out = out;
    return &printer->sink;
}
