/* Pairs one rank's sends with their receives. By MPI's ordering rule, the k-th send to a rank with
 * one communicator and tag goes to the k-th such receive that the rank posted. */
#ifndef TVIEW_INDEX_MPI_MESSAGE_MATCHING_H
#define TVIEW_INDEX_MPI_MESSAGE_MATCHING_H

#include "index/mpi/match_queue.h"
#include "index/tree/index.h"

/* `runs` are all that other ranks received from this one. Fills the message lists of its lanes. */
void match_rank(struct index *index, uint32_t rank, const struct match_queue *queue,
                const struct receive_run *runs, size_t run_count, anomaly_list *anomalies);

#endif
