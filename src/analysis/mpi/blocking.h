/* What an MPI call can block on, by its name in C or in Fortran. */
#ifndef TVIEW_ANALYSIS_MPI_BLOCKING_H
#define TVIEW_ANALYSIS_MPI_BLOCKING_H

#include "index/query/calls.h"

enum blocking {
    BLOCKS_NOT, /* Or on something that traces do not show. */
    BLOCKS_POLLING,
    BLOCKS_SENDING,
    BLOCKS_RECEIVING,
    BLOCKS_EXCHANGING,
    BLOCKS_ON_A_REQUEST,
    BLOCKS_ON_ALL_REQUESTS,
    BLOCKS_ON_SOME_MEMBERS, /* A collective that a member may leave before all have come. */
    BLOCKS_ON_ALL_MEMBERS,
    BLOCKS_IN_INIT,
    BLOCKS_IN_FINALIZE
};

static inline bool blocking_is_point_to_point(enum blocking blocking) {
    return blocking >= BLOCKS_POLLING && blocking <= BLOCKS_ON_ALL_REQUESTS;
}

static inline bool blocking_is_on_requests(enum blocking blocking) {
    return blocking == BLOCKS_ON_A_REQUEST || blocking == BLOCKS_ON_ALL_REQUESTS;
}

static inline bool blocking_is_collective(enum blocking blocking) {
    return blocking >= BLOCKS_ON_SOME_MEMBERS;
}

struct blocking_call {
    enum blocking blocking;
    uint32_t operation; /* The same for all spellings of a name. */
};

struct blocking_calls {
    struct blocking_call *by_region;
    struct region_set mpi;
    struct region_set init;
    struct region_set finalize;
    bool *flags; /* Of those sets. */
};

struct blocking_calls blocking_calls_new(const struct definitions *definitions);
void blocking_calls_free(struct blocking_calls *calls);

/* The outermost frame of a path that is an MPI call, or PATH_ROOT. */
uint32_t outermost_mpi_frame(const struct blocking_calls *calls, const struct paths *paths,
                             uint32_t path);

#endif
