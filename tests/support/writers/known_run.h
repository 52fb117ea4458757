/* A run of three ranks whose figures can be worked out by hand. Times are milliseconds.
 *
 *              main    setup   solve   step (in solve)   then
 *     rank 0   0-100   0-10    10-40   12-20             MPI_Send 40-42, MPI_Send 60-61
 *     rank 1   0-100   0-10    10-30   12-16             MPI_Recv 30-45
 *     rank 2   0-100   0-10    10-70   12-14             MPI_Recv 70-80
 *
 * Rank 0 sends 1 KiB to rank 1 at 40 and 4 KiB to rank 2 at 60; each arrives as its MPI_Recv ends.
 * The counter `power` is 10, 20 and 30 on the three ranks until 50, and then twice that. `heat` is
 * always 5. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_KNOWN_RUN_H
#define TVIEW_TESTS_SUPPORT_WRITERS_KNOWN_RUN_H

#include "model/time.h"

#define MS ((ticks)1000000)

/* Returns its folder. */
const char *write_known_run(void);

#endif
