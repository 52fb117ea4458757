/* Matches the sends in one rank's match queue, and lists its messages in the index. */
#ifndef TVIEW_INDEX_MPI_MESSAGE_MATCHING_H
#define TVIEW_INDEX_MPI_MESSAGE_MATCHING_H

#include "index/mpi/match_queue.h"
#include "index/tree/index.h"

/* `runs` are all that other ranks received from this one. Fills the message lists of its lanes. */
void match_rank(struct index *index, uint32_t rank, const struct match_queue *queue,
                const struct receive_run *runs, size_t run_count, anomaly_list *anomalies);

#endif
