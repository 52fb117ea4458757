/* Reads a thread's MPI records, each with the MPI call that contains it. */
#ifndef TVIEW_ANALYSIS_WAITS_MPI_SCAN_H
#define TVIEW_ANALYSIS_WAITS_MPI_SCAN_H

#include "analysis/waits/wait_search.h"

enum { NO_CALL = INT32_MAX };

/* An MPI call that completes a send, a receive or a collective. */
struct mpi_call {
    struct range span;
    uint32_t lane;
    unsigned path : 25;
    bool has_callees : 1;
    bool only_tests : 1;
};

typedef ARRAY(struct mpi_call) mpi_calls;

struct record_place {
    ticks entered; /* When the record's MPI call began; outside a call, the record's time. */
    uint32_t call; /* Indexes mpi_calls. NO_CALL outside a call, or if it completes nothing. */
};

/* The records of one leaf. A collective's `peer` is its root, and its `tag` the way in which its
 * members wait, or WAIT_PATTERNS. A corrupt record is EVENT_OTHER. */
struct mpi_records {
    size_t count;
    struct message_event events[BATCH_SIZE];
    struct record_place places[BATCH_SIZE];
};

/* The scan appends to `calls`, which the scans of one process's threads share. */
struct mpi_scan *mpi_scan_new(struct wait_search *search, uint32_t lane, mpi_calls *calls);
void mpi_scan_free(struct mpi_scan *scan);

/* The records of the next leaf that has any. NULL at the lane's end, when all its calls have ended.
 */
const struct mpi_records *mpi_scan_next(struct mpi_scan *scan);

#endif
