/* Writes the work of a GPU stream, which its log has in any order. */
#ifndef TVIEW_CONVERT_CUDA_CUDA_STREAMS_H
#define TVIEW_CONVERT_CUDA_CUDA_STREAMS_H

#include "convert/core/conversion.h"

/* A kernel, or a copy. */
struct stream_work {
    uint64_t begin;
    uint64_t end; /* Later than the begin. */
    uint64_t bytes;
    OTF2_RegionRef region; /* NONE for a copy. */
    uint32_t correlation;
    uint32_t remote; /* A copy's other side, by its place in the window. */
    bool is_to_host;
};

typedef ARRAY(struct stream_work) stream_work_list;

/* Gives the lane's next event the number that a launch shares with its kernels. */
void add_correlation(struct converted_lane *lane, uint32_t correlation);

/* Sorts the list. */
void write_stream(struct conversion *conversion, struct converted_lane *lane,
                  stream_work_list *list, OTF2_RmaWinRef window);

#endif
