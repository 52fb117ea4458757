/* A synthetic MPI program with one fault that stops it from scaling. In each round, every rank
 * computes and then joins an allreduce, and both scale perfectly. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_PLANTED_RUNS_H
#define TVIEW_TESTS_SUPPORT_WRITERS_PLANTED_RUNS_H

#include "model/time.h"

enum fault {
    FAULT_NONE,
    FAULT_SERIAL, /* Rank 0 runs write_log, for SERIAL_NS; in weak scaling, for a growing time. */
    FAULT_CHAIN,  /* CHAIN_RANK runs boundary for a growing time, and each rank awaits the one
                   * before it. A message takes 1 ns. */
    FAULT_COLLECTIVE, /* The allreduce takes a growing time, in place of its own. */
    FAULT_MASKED      /* The same, behind longer waits for rank 2 that do not grow. */
};

/* A growing time is GROWING_NS for each rank. A rank computes for WORK_NS at WORK_RANKS ranks, and
 * in weak scaling at any number. The allreduce takes a 64th of that. */
enum {
    ROUNDS = 3,
    WORK_NS = 1024000,
    WORK_RANKS = 1024,
    SERIAL_NS = 2000000,
    GROWING_NS = 2000,
    MASKING_NS = 5000000,
    CHAIN_RANK = 1
};

/* Returns the archive's folder. */
const char *write_planted_run(enum fault fault, bool is_weak, uint32_t ranks);

#endif
