/* Where an MPI program's own work begins and ends. */
#ifndef TVIEW_INDEX_MPI_MPI_PHASES_H
#define TVIEW_INDEX_MPI_MPI_PHASES_H

#include "index/query/calls.h"

enum mpi_phase_kind {
    LAST_EXIT_FROM_INIT,
    LAST_ENTRY_INTO_FINALIZE,
};

struct mpi_phase {
    ticks time;
    uint32_t lane; /* NONE without such a call. The first lane wins a tie. */
};

/* Finds the time of a phase, even if filters hide its calls. */
struct mpi_phase find_mpi_phase(struct index *index, enum mpi_phase_kind kind);

/* When the first lane leaves MPI_Init; 0 if it does not. It reads no other lane. */
ticks end_of_first_init(struct index *index);

typedef ARRAY(struct call) mpi_phase_calls;

/* Each lane's first MPI_Init, or MPI_Finalize, if it has one. Without MPI_Init, its first
 * MPI_Session_init and its last MPI_Session_finalize stand for them. The caller frees them. */
mpi_phase_calls find_mpi_phase_calls(struct index *index, enum mpi_phase_kind kind);

#endif
