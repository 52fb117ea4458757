/* Matches the sends in one rank's match queue, and lists its messages in the index. */
#ifndef TVIEW_INDEX_MPI_MESSAGE_MATCHING_H
#define TVIEW_INDEX_MPI_MESSAGE_MATCHING_H

#include "index/mpi/match_queue.h"
#include "index/tree/index.h"

/* Fills the message lists of a rank's lanes. `runs` are the receives from it on all ranks. */
void match_rank(struct index *index, uint32_t rank, const struct match_queue *queue,
                const struct receive_run *runs, size_t run_count, anomaly_list *anomalies);

#endif
