/* The time that ranks spend in point-to-point calls, by the peer that the call's records name.
 * It needs no matched messages. */
#ifndef TVIEW_ANALYSIS_MPI_BLOCKED_H
#define TVIEW_ANALYSIS_MPI_BLOCKED_H

#include "analysis/report.h"
#include "base/keyed.h"

struct blocked_pair {
    uint32_t rank;
    uint32_t peer; /* A rank; NONE for the calls that name none. */
    uint64_t calls;
    uint128 time;
    struct range longest; /* Clipped to the window. */
    uint32_t longest_lane;
};

typedef KEYED(struct blocked_pair) blocked_pairs;

struct blocked_time {
    blocked_pairs pairs; /* Most time first. The caller frees them, as an array. */
    uint128 total;
};

/* Every pair of the request's selection, those without a peer too. */
struct blocked_time blocked_time_all(const struct report_request *request);
/* Like blocked_time_all, with the same total, but only the first `most` pairs that have a peer. */
struct blocked_time blocked_time_top(const struct report_request *request, size_t most);

#endif
