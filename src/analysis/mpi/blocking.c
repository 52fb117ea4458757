#include "analysis/mpi/blocking.h"

struct blocking_calls blocking_calls_new(const struct definitions *definitions) {
    size_t count = definitions->regions.count;
    bool *is_mpi = memory_new(3 * count, sizeof(bool));
    bool *is_init = is_mpi + count;
    bool *is_finalize = is_init + count;
    struct blocking_calls calls = {
        .mpi.holds = is_mpi, .init.holds = is_init, .finalize.holds = is_finalize, .flags = is_mpi};
    for (uint32_t region = 0; region < count; region++) {
        if (definitions->regions.items[region].group != GROUP_MPI)
            continue;
        enum blocking blocking = definitions->regions.items[region].mpi.blocking;
        is_mpi[region] = true;
        is_init[region] = blocking == BLOCKS_IN_INIT;
        is_finalize[region] = blocking == BLOCKS_IN_FINALIZE;
        calls.mpi.mask |= region_bit(region);
        calls.init.mask |= is_init[region] ? region_bit(region) : 0;
        calls.finalize.mask |= is_finalize[region] ? region_bit(region) : 0;
    }
    return calls;
}

void blocking_calls_free(struct blocking_calls *calls) {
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
