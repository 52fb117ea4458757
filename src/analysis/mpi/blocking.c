#include "analysis/mpi/blocking.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    enum blocking blocking;
} known_calls[] = {
    {"test", BLOCKS_POLLING},
    {"testall", BLOCKS_POLLING},
    {"testany", BLOCKS_POLLING},
    {"testsome", BLOCKS_POLLING},
    {"iprobe", BLOCKS_POLLING},
    {"improbe", BLOCKS_POLLING},
    {"send", BLOCKS_SENDING},
    {"ssend", BLOCKS_SENDING},
    {"rsend", BLOCKS_SENDING},
    {"recv", BLOCKS_RECEIVING},
    {"probe", BLOCKS_RECEIVING},
    {"mprobe", BLOCKS_RECEIVING},
    {"sendrecv", BLOCKS_EXCHANGING},
    {"sendrecv_replace", BLOCKS_EXCHANGING},
    {"wait", BLOCKS_ON_A_REQUEST},
    {"waitany", BLOCKS_ON_A_REQUEST},
    {"waitsome", BLOCKS_ON_A_REQUEST},
    {"waitall", BLOCKS_ON_ALL_REQUESTS},
    {"bcast", BLOCKS_ON_SOME_MEMBERS},
    {"gather", BLOCKS_ON_SOME_MEMBERS},
    {"gatherv", BLOCKS_ON_SOME_MEMBERS},
    {"scatter", BLOCKS_ON_SOME_MEMBERS},
    {"scatterv", BLOCKS_ON_SOME_MEMBERS},
    {"reduce", BLOCKS_ON_SOME_MEMBERS},
    {"scan", BLOCKS_ON_SOME_MEMBERS},
    {"exscan", BLOCKS_ON_SOME_MEMBERS},
    {"alltoallv", BLOCKS_ON_SOME_MEMBERS},
    {"alltoallw", BLOCKS_ON_SOME_MEMBERS},
    {"comm_dup", BLOCKS_ON_SOME_MEMBERS},
    {"comm_create", BLOCKS_ON_SOME_MEMBERS},
    {"cart_create", BLOCKS_ON_SOME_MEMBERS},
    {"barrier", BLOCKS_ON_ALL_MEMBERS},
    {"allreduce", BLOCKS_ON_ALL_MEMBERS},
    {"allgather", BLOCKS_ON_ALL_MEMBERS},
    {"allgatherv", BLOCKS_ON_ALL_MEMBERS},
    {"alltoall", BLOCKS_ON_ALL_MEMBERS},
    {"reduce_scatter", BLOCKS_ON_ALL_MEMBERS},
    {"reduce_scatter_block", BLOCKS_ON_ALL_MEMBERS},
    {"comm_split", BLOCKS_ON_ALL_MEMBERS},
    {"comm_split_type", BLOCKS_ON_ALL_MEMBERS},
    {"init", BLOCKS_IN_INIT},
    {"init_thread", BLOCKS_IN_INIT},
    {"finalize", BLOCKS_IN_FINALIZE},
};

static struct blocking_call call_named(const char *name, uint32_t region) {
    name += *name == 'P' || *name == 'p';
    if (strncasecmp(name, "mpi_", strlen("mpi_")) == 0) {
        name += strlen("mpi_");
        size_t length = strlen(name);
        while (length > 0 && name[length - 1] == '_')
            length--;
        for (uint32_t i = 0; i < COUNT_OF(known_calls); i++)
            if (strlen(known_calls[i].name) == length &&
                strncasecmp(name, known_calls[i].name, length) == 0)
                return (struct blocking_call){known_calls[i].blocking, i};
    }
    return (struct blocking_call){BLOCKS_NOT, (uint32_t)COUNT_OF(known_calls) + region};
}

struct blocking_calls blocking_calls_new(const struct definitions *definitions) {
    size_t count = definitions->regions.count;
    bool *is_mpi = memory_new(3 * count, sizeof(bool));
    bool *is_init = is_mpi + count;
    bool *is_finalize = is_init + count;
    struct blocking_calls calls = {.by_region = memory_new(count, sizeof *calls.by_region),
                                   .mpi.holds = is_mpi,
                                   .init.holds = is_init,
                                   .finalize.holds = is_finalize,
                                   .flags = is_mpi};
    for (uint32_t region = 0; region < count; region++) {
        if (definitions->regions.items[region].group != GROUP_MPI)
            continue;
        calls.by_region[region] = call_named(definitions->regions.items[region].name, region);
        is_mpi[region] = true;
        is_init[region] = calls.by_region[region].blocking == BLOCKS_IN_INIT;
        is_finalize[region] = calls.by_region[region].blocking == BLOCKS_IN_FINALIZE;
        calls.mpi.mask |= region_bit(region);
        calls.init.mask |= is_init[region] ? region_bit(region) : 0;
        calls.finalize.mask |= is_finalize[region] ? region_bit(region) : 0;
    }
    return calls;
}

void blocking_calls_free(struct blocking_calls *calls) {
    free(calls->by_region);
    free(calls->flags);
}

uint32_t outermost_mpi_frame(const struct blocking_calls *calls, const struct paths *paths,
                             uint32_t path) {
    uint32_t found = PATH_ROOT;
    for (; paths_get(paths, path)->regions & calls->mpi.mask; path = paths_get(paths, path)->parent)
        if (calls->mpi.holds[paths_get(paths, path)->region])
            found = path;
    return found;
}
