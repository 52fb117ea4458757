/* Reads source files by paths that a trace gives, and that may so name anything. */
#ifndef TVIEW_APP_PANES_SOURCE_FILE_H
#define TVIEW_APP_PANES_SOURCE_FILE_H

#include "base/buffer.h"

struct source_file {
    char *path;
    const char *fault; /* Why it has no lines, to follow its name; or NULL. */
    bool is_missing;
    uint64_t stamp; /* Changes when the file does. */
    char *text;
    index_array starts; /* Of the lines. */
};

/* The files last asked for, unreadable ones too, so that no frame reads one again. A zeroed cache
 * is empty. */
struct source_cache {
    ARRAY(struct source_file) files; /* The latest last. */
    char *edited; /* The path last given to the editor. That file is read again when it changes. */
};

/* Valid until the next call. */
const struct source_file *source_cache_get(struct source_cache *cache, const char *path);
void source_cache_free(struct source_cache *cache);

/* Why a path is not that of a readable, regular file; or NULL. It does not open it. */
const char *source_fault(const char *path, bool *is_missing);

/* Appends the start of a line, counted from 1, with blanks for tabs and none at its end. */
void source_line(const struct source_file *file, uint32_t line, buffer *text);

#endif
