/* What the frames on a GPU stream's stack mean.
 *
 * Kernels and copies share that stack only because they run at the same time. True nesting exists
 * only inside OpenMP constructs, which a target region runs on the device. */
#ifndef TVIEW_INDEX_GPU_STREAMS_H
#define TVIEW_INDEX_GPU_STREAMS_H

#include "index/tree/index.h"

/* Whether a region on a stream means that the device computes. */
static inline bool region_is_device_work(const struct region *region) {
    return region->group != GROUP_COPY && region->group != GROUP_TRACER &&
           region->offload != OFFLOAD_DATA;
}

/* Whether the innermost call of a stream's stack is a kernel, and not merely part of one. */
bool stream_path_is_kernel(const struct index *index, uint32_t path);

/* The path of the innermost call, which must be no copy, with only the calls that it nests in. */
uint32_t stream_own_path(const struct index *index, uint32_t path);
/* Like stream_own_path, and sets `*rest` to the stack outside those calls. */
uint32_t stream_split_path(const struct index *index, uint32_t path, uint32_t *rest);

/* Whether two kernels ever run at once on a stream. False until the lane is loaded. */
bool stream_overlaps(const struct index *index, uint32_t lane);

#endif
