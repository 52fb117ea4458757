/* Tables for people: units and bars. */
#ifndef TVIEW_REPORT_TABLE_TEXT_H
#define TVIEW_REPORT_TABLE_TEXT_H

#include "base/buffer.h"
#include "report/stored_table.h"

/* The caller frees what these three return. */
char *column_heading(const struct table_column *column);

/* Regions have their short names. Text that is wider than `widest` is cut, with "...". */
char *cell_text(const struct table_schema *schema, size_t column, const struct cell *cell,
                int widest);

/* Like cell_text, for charts: a name that is too wide is first shortened with name_fit. */
char *cell_label(const struct table_schema *schema, size_t column, const struct cell *cell,
                 int widest);

/* Prints a table in ASCII, apart from the trace's own names, so that it suits any terminal and log
 * file. */
void table_print(const struct table *table, FILE *out);

/* Wraps each line, and frees the text. */
void print_wrapped_lines(buffer *text, FILE *out);

#endif
