/* The files of recorded programs and libraries. Names come only from the very build that ran. */
#ifndef TVIEW_CONVERT_SYMBOLS_MODULE_FILES_H
#define TVIEW_CONVERT_SYMBOLS_MODULE_FILES_H

#include "base/buffer.h"
#include "base/map.h"
#include "record/build_id.h"

#include <stdio.h>

/* The id counts; without one, the file's size and time. Logs of version 2 have neither, and so give
 * no size, and the time at which the module was seen to be loaded. */
struct module_build {
    struct build_id id;
    uint64_t size;
    uint64_t time; /* In ns of the real-time clock. */
};

enum module_state { MODULE_AS_IT_RAN, MODULE_CHANGED, MODULE_MISSING };

struct module_file {
    char *path;
    struct module_build build;
    enum module_state state;
    bool is_needed;          /* For a name or a line. */
    struct symbols *symbols; /* symbols.c reads them on first use. */
};

/* Zeroed, it is empty. */
struct module_files {
    ARRAY(struct module_file *) all;
    struct map by_key;
};

/* The result lives as long as `files`. */
struct module_file *module_file_of(struct module_files *files, const char *path,
                                   const struct module_build *build);
void module_files_free(struct module_files *files);

/* Adds a line for each that was needed, and is not as it ran. Returns whether there are any. */
bool describe_lacking_modules(const struct module_files *files, buffer *notes);
/* These keep such modules in a text file. Reading looks at them anew, and returns whether one has
 * come back. */
void write_lacking_modules(const struct module_files *files, FILE *out);
bool read_lacking_modules(struct module_files *files, FILE *in);

#endif
