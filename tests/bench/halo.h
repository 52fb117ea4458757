/* The benchmark's workload: ranks on a ring that compute, trade halos with both neighbours and meet
 * in an allreduce, over and over. Published figures depend on every number here and in
 * halo_events.c: a change makes them incomparable. */
#ifndef TVIEW_BENCH_HALO_H
#define TVIEW_BENCH_HALO_H

#include <otf2/otf2.h>

/* In ticks, which are nanoseconds. */
enum { RUN_START = 1000000000, ITERATION_TIME = 200000, EVENT_GAP = 120 };

enum { EVENTS_PER_ITERATION = 64, KERNEL_COUNT = 40, WORLD_COMM = 0 };

enum region {
    REGION_MAIN,
    REGION_ITERATE,
    REGION_COMPUTE,
    REGION_EXCHANGE,
    REGION_LOOKUP,
    REGION_IRECV,
    REGION_ISEND,
    REGION_WAITALL,
    REGION_ALLREDUCE,
    REGION_FIRST_KERNEL,
    REGION_COUNT = REGION_FIRST_KERNEL + KERNEL_COUNT,
};

struct workload {
    uint32_t ranks;
    uint64_t iterations;
};

/* Event files number the regions backwards, so that a reader has to apply the mapping table. */
static inline uint32_t local_id_of(uint32_t region) {
    return REGION_COUNT - 1 - region;
}

/* How far a rank's clock is behind at the start, so that a reader has to correct it. */
static inline uint32_t clock_lag_of(uint32_t rank) {
    return 1000 * (rank % 64);
}

static inline uint64_t iteration_start(uint64_t iteration) {
    return RUN_START + ITERATION_TIME * iteration;
}

void write_rank_events(OTF2_EvtWriter *events, const struct workload *workload, uint32_t rank);
void write_rank_definitions(OTF2_DefWriter *definitions, const struct workload *workload,
                            uint32_t rank);
void write_global_definitions(OTF2_GlobalDefWriter *definitions, const struct workload *workload);

#endif
