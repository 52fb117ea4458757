/* A process group builds an index in shares: each member reads the lanes of some ranks, and leaves
 * the others empty. */
#ifndef TVIEW_INDEX_TREE_SHARES_H
#define TVIEW_INDEX_TREE_SHARES_H

#include "base/process_group.h"
#include "index/mpi/clock_probe.h"
#include "index/mpi/match_queue.h"
#include "index/tree/index.h"

struct share {
    uint32_t first_rank;
    uint32_t end_rank;
    uint32_t first_lane;
    uint32_t end_lane;
};

/* This member's share. Shares are consecutive ranks with about equally many declared events. */
struct share share_of(const struct definitions *definitions, const struct process_group *processes);

/* Sends each run of receives to the member that has its sender. Those that arrive are added to the
 * match queues of their receivers, and point into the buffers that it returns. */
byte_array *shares_exchange_receives(const struct definitions *definitions,
                                     const struct process_group *processes,
                                     struct match_queue *queues);

/* Merges all members' clock probes into the leader's. */
void shares_merge_probes(const struct process_group *processes, struct clock_probe *probe);

/* Moves all members' anomalies to the leader's index. */
void shares_gather_anomalies(struct index *index, const struct process_group *processes);

/* Gives the leader's index all anomalies and call paths, and makes the other members' lanes use its
 * path ids. Those lanes can then be shifted and packed, but not decoded. Fails if the paths are too
 * many. */
bool shares_join(struct index *index, const struct process_group *processes, struct error *error);

#endif
