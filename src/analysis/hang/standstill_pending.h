/* The sends and receives that are not over at the end of a lane. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_PENDING_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_PENDING_H

#include "analysis/hang/standstill_steps.h"

enum pending_kind {
    PENDING_SEND,
    PENDING_DELIVERED, /* A send that was received, or that goes to MPI_PROC_NULL. */
    PENDING_RECEIVE,
    PENDING_UNKNOWN, /* A non-blocking collective, or a send whose receiver is not recorded. */
    PENDING_OVER
};

struct pending {
    enum pending_kind kind;
    uint32_t peer;   /* A rank, or NONE. */
    bool is_request; /* Else it is the final call's own. */
};

struct unreceived {
    uint32_t receiver; /* A rank. */
    uint32_t tag;
    ticks sent;
};

struct lane_pending {
    ARRAY(struct pending) operations;
    KEYED(struct unreceived) unreceived; /* The latest to each rank. */
    bool has_older_unreceived;           /* Some were sent before the part that was read. */
    uint32_t usual_source;               /* Of the final call path's receives, or NONE. */
    uint32_t usual_tag;                  /* Likewise. */
};

/* Fills in the entries of a rank's threads. */
void rank_pending_read(struct query *query, const struct standstill *standstill, uint32_t rank,
                       struct lane_pending *by_lane);
void lane_pending_free(struct lane_pending *pending);

#endif
