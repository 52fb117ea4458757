/* A process group builds a trace's index in shares, and writes it to one file. */
#ifndef TVIEW_LOAD_PARALLEL_GROUP_BUILD_H
#define TVIEW_LOAD_PARALLEL_GROUP_BUILD_H

#include "base/process_group.h"
#include "load/trace.h"

enum index_place {
    PLACE_CACHE,
    PLACE_BESIDE,
    PLACE_ANY,      /* The cache, or if the file is too large for that, a temporary one. */
    PLACE_TEMPORARY /* In the cache's folder, or else in the current one. */
};

struct process_group_result {
    char *path;
    bool is_temporary; /* The caller removes it after use. */
    bool was_there;
    struct error obstacle; /* Why the cache was not used; or empty. */
};

/* All members get the same outcome. A file that is there and up to date is not built again. */
bool group_build(const struct process_group *processes, const char *trace,
                 const struct trace_options *options, enum index_place place,
                 struct process_group_result *result, struct error *error);

#endif
