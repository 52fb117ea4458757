#include "index/gpu/streams.h"

#include "index/query/side_tables.h"
#include "index/query/totals.h"

static const struct region *region_at(const struct index *index, uint32_t path) {
    return &index->definitions->regions.items[paths_get(index->paths, path)->region];
}

/* The frame that the innermost call's own path starts at. */
static uint32_t outermost_frame(const struct index *index, uint32_t path) {
    uint32_t outermost = path;
    bool in_construct = false;
    for (; path != PATH_ROOT; path = paths_get(index->paths, path)->parent) {
        const struct region *region = region_at(index, path);
        if (region_names_kernel(region))
            return in_construct || region->offload == OFFLOAD_TARGET ? path : outermost;
        if (region->group == GROUP_OPENMP && region_is_device_work(region)) {
            in_construct = true;
            outermost = path;
        }
    }
    return outermost;
}

bool stream_path_is_kernel(const struct index *index, uint32_t path) {
    return region_is_device_work(region_at(index, path)) && outermost_frame(index, path) == path;
}

uint32_t stream_split_path(const struct index *index, uint32_t path, uint32_t *rest) {
    *rest = paths_get(index->paths, outermost_frame(index, path))->parent;
    index_array regions = {0};
    for (; path != *rest; path = paths_get(index->paths, path)->parent)
        if (!region_is_copy(paths_get(index->paths, path)->region))
            array_push(&regions, paths_get(index->paths, path)->region);
    uint32_t own = PATH_ROOT;
    while (regions.count > 0) {
        uint32_t child = paths_child(index->paths, own, regions.items[--regions.count]);
        own = child == NONE ? own : child;
    }
    array_free(&regions);
    return own;
}

uint32_t stream_own_path(const struct index *index, uint32_t path) {
    if (paths_get(index->paths, path)->depth <= 1)
        return path;
    return stream_split_path(index, path, &(uint32_t){0});
}

/* Kernels overlap if a stack that holds two of them lasts for some time. */
static void find_overlap(struct query *query, uint32_t lane, void *overlaps) {
    struct path_totals totals = {0};
    times_in_window(query, lane, ALL_TIME, &totals);
    array_each(total, &totals.totals) {
        uint32_t kernels = 0;
        for (uint32_t path = total->path; path != PATH_ROOT && total->time > 0 && kernels < 2;
             path = paths_get(query->index->paths, path)->parent)
            kernels += stream_path_is_kernel(query->index, path);
        *(bool *)overlaps |= kernels == 2;
    }
    path_totals_free(&totals);
}

bool stream_overlaps(const struct index *index, uint32_t lane) {
    static const struct side_table table = {.id = SIDE_KERNEL_OVERLAP,
                                            .by_lane = true,
                                            .needs_stream = true,
                                            .entry_size = sizeof(bool),
                                            .build = find_overlap};
    const bool *overlaps = side_table_entry(index, &table, lane, NULL);
    return overlaps && *overlaps;
}
