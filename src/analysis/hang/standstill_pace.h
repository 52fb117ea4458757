/* How long a lane has been quiet at its end, against how long it was at the same place before. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_PACE_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_PACE_H

#include "analysis/mpi/blocking.h"

/* A lane advances by calls and by exchanges: the end of a receive, a request or a collective.
 * Samples and polls go on in a hang, and so do the calls of a loop that polls. */
struct pace {
    bool is_known; /* It has advanced within the leaves that are looked at. */
    ticks last_advance;
    ticks last_exchange; /* 0 without one in those leaves. */
    bool is_familiar;    /* It has advanced from the place of its last advance before, */
    ticks longest_stay;  /* and took at most this long to do so. */
};

/* Stays shorter than `least_stay` are seen only near the lane's end. */
struct pace pace_read(struct query *query, uint32_t lane, ticks least_stay);

#endif
