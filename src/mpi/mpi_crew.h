/* The processes of MPI_COMM_WORLD as a process group. An error in MPI ends the job, as MPI has it.
 */
#ifndef TVIEW_MPI_MPI_CREW_H
#define TVIEW_MPI_MPI_CREW_H

#include "base/process_group.h"

/* Between MPI_Init and MPI_Finalize. */
struct process_group mpi_process_group(void);

#endif
