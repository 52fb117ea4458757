#include "index/gpu/streams.h"

#include "index/gpu/copies.h"
#include "index/gpu/launches.h"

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

struct linking {
    index_array ranks; /* Those with streams. */
    region_mask launches;
};

static void link_rank(void *context, size_t job, struct query *query) {
    const struct linking *linking = context;
    const struct rank *rank = &query->index->definitions->ranks.items[linking->ranks.items[job]];
    for (uint32_t lane = rank->first_lane; lane < rank->first_lane + rank->lane_count; lane++)
        copies_link(query, lane);
    launches_link(query, rank, linking->launches);
}

void streams_link(struct index *index, unsigned threads, const cancel_token *cancel) {
    const struct definitions *definitions = index->definitions;
    if (definitions->devices.count == 0)
        return;
    struct linking linking = {.launches = launch_regions(definitions)};
    array_each(device, &definitions->devices)
        if (linking.ranks.count == 0 || *array_last(&linking.ranks) != device->rank)
            array_push(&linking.ranks, device->rank);
    queries_run(index, threads, linking.ranks.count, link_rank, &linking, cancel);
    array_free(&linking.ranks);
}
