/* A process's sends, receives and collective calls, in the order in which MPI matches them. */
#ifndef TVIEW_ANALYSIS_WAITS_MPI_OPERATIONS_H
#define TVIEW_ANALYSIS_WAITS_MPI_OPERATIONS_H

#include "analysis/waits/mpi_scan.h"

/* A send, a receive or a member's call of a collective. Pairing replaces its time and lane with
 * those of the partner that it depends on. */
struct mpi_end {
    ticks entered; /* When the call that starts or posts it begins; 0 if that is not recorded. */
    uint64_t envelope; /* Communicator and tag; of a collective, pattern and root. */
    uint32_t lane;
    uint32_t call; /* The call that completes it. */
};

/* Marks an envelope as paired. No communicator's number is large enough to use this bit. */
#define PAIRED ((uint64_t)1 << 63)

static inline bool is_paired(const struct mpi_end *end) {
    return end->envelope & PAIRED;
}

struct end_run {
    uint32_t key; /* The peer's rank, or a collective_key. */
    size_t first;
    size_t count;
};

struct end_list {
    struct mpi_end *ends;
    size_t count;
    ARRAY(struct end_run) runs; /* By key. */
};

struct mpi_operations {
    mpi_calls calls;
    struct end_list sends;
    struct end_list receives;
    struct end_list collectives;
};

/* Blocking and non-blocking collectives never match each other, so they get different keys. */
static inline uint32_t collective_key(uint32_t communicator, bool blocks) {
    return 2 * communicator + blocks;
}

static inline uint32_t communicator_of_key(uint32_t key) {
    return key / 2;
}

static inline unsigned collective_pattern(const struct mpi_end *end) {
    return (unsigned)((end->envelope & ~PAIRED) >> 32);
}

struct mpi_operations mpi_operations_read(struct wait_search *search, uint32_t rank);
void mpi_operations_free(struct mpi_operations *operations);

/* The run of ends with this key, or NULL. */
const struct end_run *end_run_of(const struct end_list *list, uint32_t key);

/* These two take the operations of all ranks. Jobs for different ranks or keys may run at once. */
void pair_receives(const struct mpi_operations *ranks, uint32_t rank);
void pair_collectives(const struct definitions *definitions, const struct mpi_operations *ranks,
                      uint32_t key);

#endif
