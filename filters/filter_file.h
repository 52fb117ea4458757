/* The rules of a Score-P filter file. filter_file.c reads them, and filter_rules.c applies them. */
#ifndef TVIEW_FILTERS_FILTER_FILE_H
#define TVIEW_FILTERS_FILTER_FILE_H

#include "filters/filter.h"

struct filter_rule {
    char *pattern;
    bool excludes;
    bool mangled;
};

typedef ARRAY(struct filter_rule) filter_rules;

struct filter_file {
    char *path;
    char *text; /* As it was read, since a pipe cannot be read again. */
    filter_rules file_rules;
    filter_rules region_rules;
    buffer warnings;
};

/* Whether the rules exclude a function or a user's region. `source` is empty if unknown. */
bool filter_file_excludes(const struct filter_file *file, const char *name,
                          const char *mangled_name, const char *source);

/* Sets `hidden` for each region that Score-P would not have recorded. */
void filter_file_apply(const struct filter_file *file, const struct definitions *definitions,
                       bool *hidden, buffer *warnings);

/* A name as one word of a filter file. Bytes that cannot stand there become wildcards, so it may
 * match other names too. The caller frees it. */
char *filter_file_pattern(const char *name);

#endif
