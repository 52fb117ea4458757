/* The sets of MPI's regions that the analyses of blocked ranks search for. */
#ifndef TVIEW_ANALYSIS_MPI_BLOCKING_H
#define TVIEW_ANALYSIS_MPI_BLOCKING_H

#include "index/query/calls.h"

struct blocking_calls {
    struct region_set mpi;
    struct region_set init;
    struct region_set finalize;
    bool *flags; /* The one allocation behind the three sets. */
};

struct blocking_calls blocking_calls_new(const struct definitions *definitions);
void blocking_calls_free(struct blocking_calls *calls);

/* The outermost frame of a path that is an MPI call, or PATH_ROOT. */
uint32_t outermost_mpi_frame(const struct blocking_calls *calls, const struct paths *paths,
                             uint32_t path);

#endif
