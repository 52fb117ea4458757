/* The blocked time of one lane, for analysis/mpi/blocked.h. */
#ifndef TVIEW_ANALYSIS_MPI_BLOCKED_LANE_H
#define TVIEW_ANALYSIS_MPI_BLOCKED_LANE_H

#include "analysis/mpi/blocked.h"
#include "analysis/mpi/blocking.h"

struct blocked_scope {
    struct range window;
    struct blocking_calls calls;
    bool filters_messages;
};

/* Returns a pair for each peer of the lane, in any order. The caller frees them. */
blocked_pairs blocked_in_lane(struct query *query, uint32_t lane,
                              const struct blocked_scope *scope);

/* Adds to the pair of that peer. Of equally long calls, the first stays the longest. */
static inline void blocked_add(blocked_pairs *pairs, const struct blocked_pair *more) {
    struct blocked_pair *sum =
        keyed_at(pairs, more->peer,
                 (struct blocked_pair){more->rank, more->peer, .longest = more->longest,
                                       more->longest_lane});
    sum->calls += more->calls;
    sum->time += more->time;
    if (range_length(more->longest) > range_length(sum->longest)) {
        sum->longest = more->longest;
        sum->longest_lane = more->longest_lane;
    }
}

#endif
