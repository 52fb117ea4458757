/* What reports and pictures ask of a lane and its process. */
#ifndef TVIEW_REPORT_LANES_H
#define TVIEW_REPORT_LANES_H

#include "index/tree/index.h"

static inline const struct rank *process_of(const struct definitions *definitions, uint32_t lane) {
    return &definitions->ranks.items[rank_of(definitions, lane)];
}

/* The first lane of its rank: the main thread, if the rank has threads. */
static inline uint32_t main_lane_of(const struct definitions *definitions, uint32_t lane) {
    return process_of(definitions, lane)->first_lane;
}

static inline bool is_main_lane(const struct definitions *definitions, uint32_t lane) {
    return main_lane_of(definitions, lane) == lane;
}

/* The time from which events of these lanes are lost to damage; UINT64_MAX if none are. */
ticks lanes_known_until(const struct index *index, uint32_t first_lane, uint32_t lane_count);

/* Whether any process has used an MPI that the recorder had no library for. */
bool lacks_mpi_calls(struct index *index);

#endif
