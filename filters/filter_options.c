#include "filters/filter_options.h"

#include "base/text/shell.h"

#include <string.h>

void add_glob_options(buffer *text, const char *name, const char *globs) {
    for (const char *end; (end = strchr(globs, '\n')); globs = end + 1) {
        char *glob = string_format("%.*s", (int)(end - globs), globs);
        add_shell_option(text, name, glob);
        free(glob);
    }
}

void add_filter_file_option(buffer *text, const char *path) {
    if (!*path)
        return;
    char *absolute = realpath(path, NULL);
    add_shell_option(text, "filter-file", absolute ? absolute : path);
    free(absolute);
}

void add_filter_options(const struct filter_text *filters, buffer *text) {
    add_glob_options(text, "only", filters->only);
    add_glob_options(text, "hide", filters->hide);
    if (*filters->where)
        add_shell_option(text, "where", filters->where);
    if (*filters->messages)
        add_shell_option(text, "messages", filters->messages);
    add_filter_file_option(text, filters->file);
}
