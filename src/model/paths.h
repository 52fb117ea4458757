/* The tree of call paths. A whole call stack is one id in it.
 *
 * Threads share the tree, and only ever add to it. Ids depend on their timing, so an id must never
 * decide an order, a tie or a colour. A parent's id is below its children's. */
#ifndef TVIEW_MODEL_PATHS_H
#define TVIEW_MODEL_PATHS_H

#include "base/map.h"

#include <pthread.h>

/* The empty stack. */
enum { PATH_ROOT = 0 };
enum { PATH_MAX_DEPTH = 16384, PATH_PAGE_SIZE = 4096, PATH_MAX_COUNT = 1 << 25 };

/* A set of regions that may hold more than was put in: regions 64 apart share a bit. */
typedef uint64_t region_mask;

static inline region_mask region_bit(uint32_t region) {
    return (region_mask)1 << region % 64;
}

struct path {
    region_mask regions; /* All regions on the stack. */
    uint32_t region;     /* The innermost; NONE in the root. */
    uint32_t parent;
    uint16_t depth;
    bool recursive; /* The innermost region is also among its callers. */
};

struct paths {
    pthread_mutex_t lock;
    struct map children;
    struct map deepest_leaves; /* For index/tree/deep_calls.c. */
    uint32_t count;
    struct path *pages[PATH_MAX_COUNT / PATH_PAGE_SIZE]; /* Never move, so reading needs no lock. */
};

struct paths *paths_new(void);
void paths_free(struct paths *paths);

uint32_t paths_count(struct paths *paths);

/* Finds or adds a path. Returns NONE past the limits. Takes the lock: cache the result. */
uint32_t paths_child(struct paths *paths, uint32_t parent, uint32_t region);

static inline const struct path *paths_get(const struct paths *paths, uint32_t path) {
    return &paths->pages[path / PATH_PAGE_SIZE][path % PATH_PAGE_SIZE];
}

/* The outermost `depth` frames of a path, or the path itself if it has no more. */
static inline uint32_t paths_ancestor(const struct paths *paths, uint32_t path, uint32_t depth) {
    while (paths_get(paths, path)->depth > depth)
        path = paths_get(paths, path)->parent;
    return path;
}

/* The innermost frame of `path` in `region`, or NONE. */
uint32_t paths_find_region(const struct paths *paths, uint32_t path, uint32_t region);
uint32_t paths_common_depth(const struct paths *paths, uint32_t a, uint32_t b);

#endif
