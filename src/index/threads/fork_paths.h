/* Joins two call paths: that of a fork, and that of the thread which it started. */
#ifndef TVIEW_INDEX_THREADS_FORK_PATHS_H
#define TVIEW_INDEX_THREADS_FORK_PATHS_H

#include "base/array.h"
#include "model/paths.h"

/* One thread's cache of joined paths. Start with `{.paths = paths}`. */
struct fork_paths {
    struct paths *paths;
    struct map known;
    index_array missing;
};

/* The frames of `prefix`, then those of `path`. Past the limits on paths, it is `path` alone. */
uint32_t fork_path_join(struct fork_paths *fork_paths, uint32_t prefix, uint32_t path);
void fork_paths_free(struct fork_paths *fork_paths);

static inline uint32_t outermost_region(const struct paths *paths, uint32_t path) {
    return paths_get(paths, paths_ancestor(paths, path, 1))->region;
}

#endif
