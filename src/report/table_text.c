#include "report/table_text.h"

#include "base/buffer.h"
#include "base/text/names.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "report/lexicon.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_TEXT = 56,
    WIDEST_PATH = 72,
    WIDEST_LAST_TEXT = 400,
    WIDEST_NOTE = 96,
    BAR_WIDTH = 10,
    DOTS = 3
};

static char *without_end(const char *text, int widest) {
    const char *end = text;
    for (int width = 0; width < widest - DOTS - 1;)
        width += character_width(text_take_printable(&end));
    return string_format("%.*s...", (int)(end - text), text);
}

static char *without_start(const char *text, int widest) {
    for (int width = text_width(text); width > widest - DOTS && *text;)
        width -= character_width(text_take_printable(&text));
    return string_format("...%s", text);
}

static char *cut_to(const char *text, int widest) {
    return text_width(text) <= widest ? string_copy(text) : without_end(text, widest);
}

/* A C++ name is known by its last part, and by any arguments that it has kept. */
static char *without_scopes(const char *name, int widest) {
    const char *bracket = name + strcspn(name, "<(");
    const char *last = name;
    for (const char *at = name; at < bracket; at++)
        last = *at == '@' || (*at == ':' && at > name && at[-1] == ':') ? at + 1 : last;
    if (text_width(last) <= widest - DOTS)
        return without_start(name, widest);
    if (text_width(last) <= widest)
        return string_copy(last);
    /* A class's arguments, with the method after them, say more than the class's name does. */
    int least = strstr(bracket, ">::") ? 0 : widest / 2;
    int room = LARGER(widest - text_width(bracket), least);
    char *own = string_format("%.*s", (int)(bracket - last), last);
    char *start = cut_to(room > DOTS + 1 ? own : "", room);
    char *end = cut_to(bracket, widest - text_width(start));
    char *joined = string_format("%s%s", start, end);
    free(own);
    free(start);
    free(end);
    return joined;
}

static int indent_of(const struct cell *cell, int widest) {
    return (int)SMALLER(2 * cell->number, (unsigned)widest / 2);
}

static char *fitted_text(const struct table_schema *schema, const struct table_column *column,
                         const struct cell *cell, int widest) {
    int indent = indent_of(cell, widest);
    char *text = lexicon_abridge(column->naming ? schema->lexicon : NULL, cell->text);
    int room = widest - indent;
    char *cut = text_width(text) <= room    ? NULL
                : column->type == CELL_PATH ? without_start(text, room)
                : column->naming == NAMES_ONE_REGION && strcmp(text, cell->text) != 0
                    ? without_scopes(text, room)
                    : without_end(text, room);
    char *indented = string_format("%*s%s", indent, "", cut ? cut : text);
    free(cut);
    free(text);
    return indented;
}

char *cell_text(const struct table_schema *schema, size_t column, const struct cell *cell,
                int widest) {
    enum cell_type type = schema->columns[column].type;
    if (cell->absent)
        return string_copy("-");
    const char *sign = schema->columns[column].is_change && cell->real > 0 ? "+" : "";
    switch (type) {
    case CELL_TEXT:
    case CELL_PATH:
        return fitted_text(schema, &schema->columns[column], cell, widest);
    case CELL_ID:
        return string_copy(format_integer(cell->number).text);
    case CELL_COUNT:
        return string_copy(format_grouped(cell->number).text);
    case CELL_BYTES:
        return string_copy(format_bytes((double)cell->number).text);
    case CELL_LENGTH:
        return string_copy(
            format_duration((double)cell->number / (double)schema->ticks_per_second).text);
    case CELL_INSTANT:
        return string_format("%s s",
                             format_seconds(cell->number, schema->ticks_per_second, 9).text);
    case CELL_RATIO:
        return string_format("%s%.1f%%", sign, 100 * cell->real);
    case CELL_SECONDS:
        return string_format("%s%s", sign, format_duration(cell->real).text);
    case CELL_RATE:
        return string_format("%s/s", format_bytes(cell->real).text);
    default:
        return string_format("%s%s", sign, format_real(cell->real).text);
    }
}

char *cell_label(const struct table_schema *schema, size_t column, const struct cell *cell,
                 int widest) {
    char *label = NULL;
    if (schema->columns[column].naming == NAMES_ONE_REGION && !cell->absent &&
        !strpbrk(cell->text, "(<")) {
        buffer form = {0};
        name_fit(cell->text, widest - indent_of(cell, widest), &form);
        if (form.count > 0 && !text_ends_with(buffer_text(&form), "…"))
            label = string_format("%*s%s", indent_of(cell, widest), "", buffer_text(&form));
        array_free(&form);
    }
    return label ? label : cell_text(schema, column, cell, widest);
}

char *column_heading(const struct table_column *column) {
    char *text = string_copy(column->name);
    if (column->type == CELL_LENGTH || column->type == CELL_INSTANT || column->type == CELL_SECONDS)
        text[strlen(text) - strlen("_s")] = '\0';
    for (char *underscore = text; (underscore = strchr(underscore, '_'));)
        *underscore = ' ';
    return text;
}

static bool has_bar(const struct table *table, size_t column) {
    return table->schema.columns[column].type == CELL_RATIO &&
           !table->schema.columns[column].optional && !table->schema.columns[column].is_change;
}

/* Line 0 is the heading. */
static char *printed_cell(const struct table *table, size_t line, size_t column) {
    const struct table_column *about = &table->schema.columns[column];
    if (line == 0)
        return column_heading(about);
    int widest = column + 1 == table->schema.column_count ? WIDEST_LAST_TEXT
                 : about->type == CELL_PATH               ? WIDEST_PATH
                                                          : WIDEST_TEXT;
    char *text =
        cell_text(&table->schema, column, &table->rows.items[line - 1].cells[column], widest);
    char *micro = cell_is_text(about->type) ? NULL : strstr(text, "µs");
    if (micro)
        memcpy(micro, "us", sizeof "us");
    return text;
}

static void print_line(FILE *out, buffer *line) {
    while (line->count > 0 && line->items[line->count - 1] == ' ')
        line->items[--line->count] = '\0';
    text_print(out, buffer_text(line));
    fputc('\n', out);
    array_free(line);
}

static void add_cell(const struct table *table, size_t line, size_t column, int width,
                     buffer *out) {
    char *text = printed_cell(table, line, column);
    int padding = width - text_width(text);
    int before = cell_is_text(table->schema.columns[column].type) ? 0 : padding;
    buffer_format(out, "%*s%s%*s", before, "", text, padding - before, "");
    if (has_bar(table, column)) {
        int filled = line ? (int)(table_value(table, line - 1, column) * BAR_WIDTH + 0.5) : 0;
        buffer_format(out, " %-*.*s", BAR_WIDTH, filled, "##########");
    }
    buffer_add(out, "  ");
    free(text);
}

static void print_grid(const struct table *table, FILE *out) {
    int widths[TABLE_MAX_COLUMNS] = {0};
    for (size_t column = 0; column < table->schema.column_count; column++) {
        size_t lines = table_shows_column(table, column) ? table->rows.count + 1 : 0;
        for (size_t line = 0; line < lines; line++) {
            char *text = printed_cell(table, line, column);
            widths[column] = LARGER(widths[column], text_width(text));
            free(text);
        }
    }
    for (size_t line = 0; line <= table->rows.count; line++) {
        buffer text = {0};
        for (size_t column = 0; column < table->schema.column_count; column++)
            if (widths[column] > 0)
                add_cell(table, line, column, widths[column], &text);
        print_line(out, &text);
    }
}

/* A table that describes one thing reads better down the page. */
static void print_single_row(const struct table *table, FILE *out) {
    for (size_t column = 0; column < table->schema.column_count; column++) {
        if (!table_shows_column(table, column))
            continue;
        char *heading = printed_cell(table, 0, column);
        char *value = printed_cell(table, 1, column);
        buffer line = {0};
        buffer_format(&line, "%-13s%s", heading, value);
        print_line(out, &line);
        free(heading);
        free(value);
    }
}

void table_print(const struct table *table, FILE *out) {
    if (!table->schema.if_empty)
        print_single_row(table, out);
    else if (table->total == 0)
        fprintf(out, "%s\n", table->schema.if_empty);
    else
        print_grid(table, out);
    if (table->total > table->rows.count)
        fprintf(out, "... and %s more; --top N or --format csv gives them\n",
                format_grouped(table->total - table->rows.count).text);
}

void print_wrapped_lines(buffer *text, FILE *out) {
    for (const char *rest = buffer_text(text); *rest;) {
        char *line = text_take_line(&rest, WIDEST_NOTE);
        text_print(out, line);
        fputc('\n', out);
        free(line);
    }
    array_free(text);
}
