/* The processes of MPI_COMM_WORLD as a process group. An MPI error ends the job. */
#ifndef TVIEW_MPI_MPI_PROCESS_GROUP_H
#define TVIEW_MPI_MPI_PROCESS_GROUP_H

#include "base/process_group.h"

/* Call this between MPI_Init and MPI_Finalize. */
struct process_group mpi_process_group(void);

#endif
