#include "model/paths.h"

#include "base/memory.h"

static uint32_t append(struct paths *paths, struct path path) {
    struct path **page = &paths->pages[paths->count / PATH_PAGE_SIZE];
    if (!*page)
        *page = memory_new(PATH_PAGE_SIZE, sizeof **page);
    (*page)[paths->count % PATH_PAGE_SIZE] = path;
    return paths->count++;
}

struct paths *paths_new(void) {
    struct paths *paths = memory_new(1, sizeof *paths);
    pthread_mutex_init(&paths->lock, NULL);
    append(paths, (struct path){.region = NONE, .parent = PATH_ROOT});
    return paths;
}

void paths_free(struct paths *paths) {
    for (size_t page = 0; page * PATH_PAGE_SIZE < paths->count; page++)
        free(paths->pages[page]);
    map_free(&paths->children);
    map_free(&paths->deepest_leaves);
    pthread_mutex_destroy(&paths->lock);
    free(paths);
}

uint32_t paths_count(struct paths *paths) {
    pthread_mutex_lock(&paths->lock);
    uint32_t count = paths->count;
    pthread_mutex_unlock(&paths->lock);
    return count;
}

uint32_t paths_find_region(const struct paths *paths, uint32_t path, uint32_t region) {
    for (; paths_get(paths, path)->regions & region_bit(region);
         path = paths_get(paths, path)->parent)
        if (paths_get(paths, path)->region == region)
            return path;
    return NONE;
}

uint32_t paths_child(struct paths *paths, uint32_t parent, uint32_t region) {
    const struct path *caller = paths_get(paths, parent);
    pthread_mutex_lock(&paths->lock);
    uint32_t child = map_index(&paths->children, map_pair(parent, region));
    if (child == NONE && caller->depth < PATH_MAX_DEPTH && paths->count < PATH_MAX_COUNT) {
        struct path path = {
            .regions = caller->regions | region_bit(region),
            .region = region,
            .parent = parent,
            .depth = (uint16_t)(caller->depth + 1),
            .recursive = paths_find_region(paths, parent, region) != NONE,
        };
        child = append(paths, path);
        map_put(&paths->children, map_pair(parent, region), child);
    }
    pthread_mutex_unlock(&paths->lock);
    return child;
}

uint32_t paths_common_depth(const struct paths *paths, uint32_t a, uint32_t b) {
    while (a != b) {
        if (paths_get(paths, a)->depth >= paths_get(paths, b)->depth)
            a = paths_get(paths, a)->parent;
        else
            b = paths_get(paths, b)->parent;
    }
    return paths_get(paths, a)->depth;
}
