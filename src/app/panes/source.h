/* Finds the source files that a trace names. */
#ifndef TVIEW_APP_PANES_SOURCE_H
#define TVIEW_APP_PANES_SOURCE_H

#include "app/panes/source_file.h"
#include "index/query/calls.h"

struct source_prefix {
    char *in_trace; /* Both are tidy: see source.c. */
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
    bool is_call_site; /* Or else it is where the region begins. */
};

struct source_place source_of_call(struct query *query, const struct call *call);

/* Where a trace's file is on this machine. The caller frees it. */
char *source_local_path(const struct source_map *map, const char *file);

#endif
