/* Finds the source files that a trace names. */
#ifndef TVIEW_APP_SOURCE_H
#define TVIEW_APP_SOURCE_H

#include "base/array.h"

struct source_prefix {
    char *in_trace;
    char *local;
};

struct source_map {
    ARRAY(struct source_prefix) prefixes;
};

void source_map_free(struct source_map *map);

#endif
