/* The functions that a filter file keeps out of a recording. */
#ifndef TVIEW_CONVERT_SYMBOLS_FUNCTION_NAMES_H
#define TVIEW_CONVERT_SYMBOLS_FUNCTION_NAMES_H

#include "convert/symbols/symbols.h"
#include "filters/filter_file.h"

/* `filter` may be NULL. */
bool is_function_excluded(const struct filter_file *filter, const struct source_line *function);

/* Writes the table that record/function_records.h describes, unless it is there. */
bool write_exclusions(const char *filter_path, const char *module, const char *table_path,
                      struct error *error);

#endif
