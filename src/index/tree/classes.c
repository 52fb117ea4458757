#include "index/tree/classes.h"

#include "index/gpu/streams.h"

static uint8_t class_on_thread(const struct definitions *definitions, const struct region *region) {
    if (region->role == IS_THREAD_LIFE)
        return CLASS_THREAD_LIFE;
    /* Where kernels have streams, a thread's call of that name is the compiler's launch stub. */
    if (region->group == GROUP_KERNEL && definitions->devices.count > 0)
        return GROUP_APPLICATION;
    return (uint8_t)counted_group(region);
}

static uint8_t class_on_stream(const struct region *region) {
    if (region_is_device_work(region))
        return GROUP_KERNEL;
    return region->group == GROUP_TRACER ? GROUP_TRACER : GROUP_COPY;
}

struct classes classes_by_group(const struct definitions *definitions) {
    size_t count = definitions->regions.count;
    struct classes classes = {memory_new(count, 1), memory_new(count, 1), GROUP_APPLICATION, true};
    for (size_t id = 0; id < count; id++) {
        const struct region *region = &definitions->regions.items[id];
        bool is_idle = region->role == IS_IDLE;
        classes.on_thread[id] = is_idle ? CLASS_IDLE : class_on_thread(definitions, region);
        classes.on_stream[id] = is_idle ? CLASS_IDLE : class_on_stream(region);
    }
    return classes;
}

void classes_free(struct classes *classes) {
    free(classes->on_thread);
    free(classes->on_stream);
    *classes = (struct classes){0};
}

struct classifier classifier_of(const struct classes *classes,
                                const struct definitions *definitions, const struct paths *paths,
                                uint32_t lane) {
    return definitions->lanes.items[lane].kind == LANE_GPU
               ? (struct classifier){paths, classes->on_stream, definitions->regions.items}
               : (struct classifier){paths, classes->on_thread, NULL};
}

uint32_t stream_counted_region(const struct classifier *classifier, uint32_t path) {
    const struct path *frame = paths_get(classifier->paths, path);
    uint32_t counted = frame->region;
    for (; frame->depth > 0; frame = paths_get(classifier->paths, frame->parent)) {
        const struct region *region = &classifier->stream_regions[frame->region];
        if (region_is_device_work(region))
            return frame->region;
        if (classifier->stream_regions[counted].group == GROUP_TRACER &&
            region->group != GROUP_TRACER)
            counted = frame->region;
    }
    return counted;
}
