/* The local and global definitions of the benchmark's traces. */
#include "halo.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

enum { TICKS_PER_SECOND = 1000000000, EVENTS_OF_MAIN = 2, THE_NODE = 0 };
enum { MPI_LOCATIONS_GROUP, WORLD_GROUP };

/* Strings are numbered in the order in which they are defined. */
enum { EMPTY_STRING, THREAD_STRING, NODE_STRING, FIRST_REGION_STRING };
enum { FIRST_RANK_STRING = FIRST_REGION_STRING + REGION_COUNT };

struct region_kind {
    const char *name;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
};

static const struct region_kind named_regions[REGION_FIRST_KERNEL] = {
    [REGION_MAIN] = {"main", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_ITERATE] = {"iterate", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_COMPUTE] = {"compute", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_EXCHANGE] = {"exchange", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_LOOKUP] = {"lookup", OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER},
    [REGION_IRECV] = {"MPI_Irecv", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
    [REGION_ISEND] = {"MPI_Isend", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
    [REGION_WAITALL] = {"MPI_Waitall", OTF2_REGION_ROLE_POINT2POINT, OTF2_PARADIGM_MPI},
    [REGION_ALLREDUCE] = {"MPI_Allreduce", OTF2_REGION_ROLE_COLL_ALL2ALL, OTF2_PARADIGM_MPI},
};

void write_rank_definitions(OTF2_DefWriter *definitions, const struct workload *workload,
                            uint32_t rank) {
    OTF2_IdMap *regions = OTF2_IdMap_Create(OTF2_ID_MAP_DENSE, REGION_COUNT);
    /* A dense map is filled in the order of its local ids. */
    for (uint32_t region = REGION_COUNT; region-- > 0;)
        OTF2_IdMap_AddIdPair(regions, local_id_of(region), region);
    OTF2_DefWriter_WriteMappingTable(definitions, OTF2_MAPPING_REGION, regions);
    OTF2_IdMap_Free(regions);

    /* With drift, a reader has to interpolate the offset for every timestamp. */
    uint32_t lag = clock_lag_of(rank);
    uint32_t drift = 10 * (rank % 7);
    OTF2_DefWriter_WriteClockOffset(definitions, RUN_START - lag, lag, 0);
    OTF2_DefWriter_WriteClockOffset(definitions, iteration_start(workload->iterations), lag + drift,
                                    0);
}

static void define_region(OTF2_GlobalDefWriter *definitions, uint32_t region,
                          struct region_kind kind) {
    OTF2_StringRef name = FIRST_REGION_STRING + region;
    OTF2_GlobalDefWriter_WriteString(definitions, name, kind.name);
    OTF2_GlobalDefWriter_WriteRegion(definitions, region, name, name, EMPTY_STRING, kind.role,
                                     kind.paradigm, OTF2_REGION_FLAG_NONE, EMPTY_STRING, 0, 0);
}

static void define_regions(OTF2_GlobalDefWriter *definitions) {
    for (uint32_t region = 0; region < REGION_FIRST_KERNEL; region++)
        define_region(definitions, region, named_regions[region]);
    for (uint32_t kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        char name[24];
        snprintf(name, sizeof name, "kernel_%02u", kernel);
        struct region_kind kind = {name, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_COMPILER};
        define_region(definitions, REGION_FIRST_KERNEL + kernel, kind);
    }
}

static void define_process(OTF2_GlobalDefWriter *definitions, uint32_t rank, uint64_t events) {
    char name[24];
    snprintf(name, sizeof name, "MPI Rank %u", rank);
    OTF2_GlobalDefWriter_WriteString(definitions, FIRST_RANK_STRING + rank, name);
    OTF2_GlobalDefWriter_WriteLocationGroup(definitions, rank, FIRST_RANK_STRING + rank,
                                            OTF2_LOCATION_GROUP_TYPE_PROCESS, THE_NODE,
                                            OTF2_UNDEFINED_LOCATION_GROUP);
    OTF2_GlobalDefWriter_WriteLocation(definitions, rank, THREAD_STRING,
                                       OTF2_LOCATION_TYPE_CPU_THREAD, events, rank);
}

static void define_world(OTF2_GlobalDefWriter *definitions, uint32_t ranks) {
    assert(ranks > 0);
    /* A rank's location has the rank's number, so one list serves both groups. */
    uint64_t *everyone = malloc(ranks * sizeof *everyone);
    if (!everyone) {
        perror("halo");
        exit(1);
    }
    for (uint32_t rank = 0; rank < ranks; rank++)
        everyone[rank] = rank;
    OTF2_GlobalDefWriter_WriteGroup(definitions, MPI_LOCATIONS_GROUP, EMPTY_STRING,
                                    OTF2_GROUP_TYPE_COMM_LOCATIONS, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, everyone);
    OTF2_GlobalDefWriter_WriteGroup(definitions, WORLD_GROUP, EMPTY_STRING,
                                    OTF2_GROUP_TYPE_COMM_GROUP, OTF2_PARADIGM_MPI,
                                    OTF2_GROUP_FLAG_NONE, ranks, everyone);
    free(everyone);

    OTF2_StringRef name = FIRST_RANK_STRING + ranks;
    OTF2_GlobalDefWriter_WriteString(definitions, name, "MPI_COMM_WORLD");
    OTF2_GlobalDefWriter_WriteComm(definitions, WORLD_COMM, name, WORLD_GROUP, OTF2_UNDEFINED_COMM,
                                   OTF2_COMM_FLAG_NONE);
}

void write_global_definitions(OTF2_GlobalDefWriter *definitions, const struct workload *workload) {
    uint64_t length = workload->iterations * ITERATION_TIME + EVENTS_OF_MAIN * EVENT_GAP;
    OTF2_GlobalDefWriter_WriteClockProperties(definitions, TICKS_PER_SECOND, RUN_START, length,
                                              OTF2_UNDEFINED_TIMESTAMP);
    OTF2_GlobalDefWriter_WriteString(definitions, EMPTY_STRING, "");
    OTF2_GlobalDefWriter_WriteString(definitions, THREAD_STRING, "Master thread");
    OTF2_GlobalDefWriter_WriteString(definitions, NODE_STRING, "node");
    OTF2_GlobalDefWriter_WriteSystemTreeNode(definitions, THE_NODE, NODE_STRING, NODE_STRING,
                                             OTF2_UNDEFINED_SYSTEM_TREE_NODE);
    define_regions(definitions);

    uint64_t events_per_rank = workload->iterations * EVENTS_PER_ITERATION + EVENTS_OF_MAIN;
    for (uint32_t rank = 0; rank < workload->ranks; rank++)
        define_process(definitions, rank, events_per_rank);
    define_world(definitions, workload->ranks);
}
