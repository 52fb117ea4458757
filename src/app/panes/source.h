/* Finds, reads and shows the source files that a trace names. */
#ifndef TVIEW_APP_PANES_SOURCE_H
#define TVIEW_APP_PANES_SOURCE_H

#include "base/buffer.h"
#include "index/query/calls.h"
#include "render/display.h"

/* source_file.c reads files. Their paths come from the trace, and so may name anything. */

struct source_file {
    char *path;
    const char *fault; /* Why it cannot be shown, worded to follow its name; or NULL. */
    bool is_missing;
    uint64_t fingerprint; /* Changes when the file does. */
    char *text;
    index_array starts; /* The offsets at which the lines begin. */
};

/* The files last asked for, unreadable ones too, so that no frame reads one again. A zeroed cache
 * is empty. */
struct source_cache {
    ARRAY(struct source_file) files; /* The most recently used comes last. */
    char *edited; /* The path last given to the editor. That file is read again when it changes. */
};

/* Reads a file, or finds it in the cache. The result is valid until the next call. */
const struct source_file *source_cache_get(struct source_cache *cache, const char *path);
void source_cache_free(struct source_cache *cache);

/* Why a path is not that of a readable, regular file; or NULL. It does not open it. */
const char *source_fault(const char *path, bool *is_missing);

/* Appends the start of a line, counted from 1, with blanks for tabs and none at its end. */
void source_line(const struct source_file *file, uint32_t line, buffer *text);

struct source_prefix {
    char *in_trace; /* Both are normalised by tidy_path. */
    char *local;
};

struct source_map {
    ARRAY(struct source_prefix) prefixes;
    struct source_cache cache;
};

void source_map_free(struct source_map *map);

/* A line, as the trace names it. */
struct source_place {
    const char *file; /* NULL if the trace has none. */
    uint32_t line;
    bool is_call_site; /* If false, the line is where the region begins. */
};

struct source_place source_of_call(struct query *query, const struct call *call);

/* Where a trace's file is on this machine. The caller frees it. */
char *source_local_path(const struct source_map *map, const char *file);

/* source_lines.c draws the inspector's lines of code. */

struct source_excerpt {
    struct source_place place;
    const struct source_file *file; /* Valid until the next excerpt is found. */
};

/* Finds the code at a place, which must have a file. */
struct source_excerpt source_excerpt_at(struct source_map *map, struct source_place place);

/* How many lines of a terminal the excerpt can fill. */
int source_excerpt_lines(const struct source_excerpt *excerpt);

/* Draws from the pen to its right end. One line has the file's name and the code side by side. More
 * lines have the path, and below it the code with its neighbours. */
void source_excerpt_draw(const struct source_excerpt *excerpt, struct pen pen, int lines);

#endif
