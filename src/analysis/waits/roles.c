#include "analysis/waits/roles.h"

#include <string.h>

/* Only before the '@', after which Score-P puts a file's name. */
static bool mentions(const char *name, const char *word) {
    const char *found = strcasestr(name, word);
    return found && (size_t)(found - name) < strcspn(name, "@");
}

static enum sync_role openmp_role(const struct region *region) {
    if (mentions(region->name, "barrier"))
        return SYNC_BARRIER;
    if (mentions(region->name, "taskwait"))
        return SYNC_TASKWAIT;
    if (region->offload == OFFLOAD_TARGET)
        return SYNC_STREAM;
    return mentions(region->name, "parallel") ? SYNC_PARALLEL : SYNC_NONE;
}

static enum sync_role accelerator_role(const char *name) {
    static const char *const for_device[] = {"DeviceSynchronize", "CtxSynchronize",
                                             "ThreadSynchronize", "DEVICE SYNCHRONIZE",
                                             "acc_wait_all"};
    static const char *const for_stream[] = {"Synchronize", "clFinish", "clWaitForEvents",
                                             "WAIT FOR COMMAND QUEUE", "acc_wait"};
    for (size_t i = 0; i < COUNT_OF(for_device); i++)
        if (mentions(name, for_device[i]))
            return SYNC_DEVICE;
    for (size_t i = 0; i < COUNT_OF(for_stream); i++)
        if (mentions(name, for_stream[i]))
            return SYNC_STREAM;
    bool copies_and_blocks = mentions(name, "Memcpy") && !mentions(name, "Async");
    return copies_and_blocks ? SYNC_STREAM : SYNC_NONE;
}

static enum sync_role role_of(const struct region *region) {
    switch (region->group) {
    case GROUP_MPI:
        return mentions(region->name, "MPI_Test") ? SYNC_MPI_TEST : SYNC_MPI;
    case GROUP_OPENMP:
        return openmp_role(region);
    case GROUP_CUDA:
    case GROUP_HIP:
    case GROUP_OPENCL:
    case GROUP_OPENACC:
        return accelerator_role(region->name);
    default:
        return SYNC_NONE;
    }
}

uint8_t *roles_of_regions(const struct definitions *definitions) {
    uint8_t *roles = memory_new(definitions->regions.count, sizeof *roles);
    for (size_t region = 0; region < definitions->regions.count; region++)
        roles[region] = (uint8_t)role_of(&definitions->regions.items[region]);
    return roles;
}
