/* What a function is called in an archive, and whether a filter file keeps it out. */
#ifndef TVIEW_CONVERT_SYMBOLS_FUNCTION_NAMES_H
#define TVIEW_CONVERT_SYMBOLS_FUNCTION_NAMES_H

#include "convert/symbols/symbols.h"
#include "filters/filter_file.h"

/* Demangled, also for gfortran: MODULE::PROCEDURE, and MAIN. The caller frees it. */
char *readable_name(const char *name);

/* `filter` may be NULL. */
bool is_function_excluded(const struct filter_file *filter, const struct source_line *function);

/* Writes the table that record/function_records.h describes, unless it is there. */
bool write_exclusions(const char *filter_path, const char *module, const char *table_path,
                      struct error *error);

#endif
