/* Merges regions by name, and decides the group of each. */
#include "otf2/definitions/interpret.h"

#include "base/text/demangle.h"
#include "model/short_names.h"

#include <ctype.h>
#include <otf2/otf2.h>
#include <string.h>
#include <strings.h>

/* Newer than libotf2 3.0. */
enum { ROLE_KERNEL = 40 };

static bool starts_with(const char *name, const char *prefix) {
    return strncmp(name, prefix, strlen(prefix)) == 0;
}

/* MPI_Send, or Fortran's mpi_send_ and MPI_SEND. A user's own mpi_setup is neither. */
static bool is_mpi_name(const char *name) {
    return starts_with(name, "MPI_") ||
           (starts_with(name, "mpi_") && name[strlen(name) - 1] == '_');
}

/* cudaMalloc and cuInit, but not cumulative_sum. */
static bool is_api_name(const char *name, const char *prefix) {
    return starts_with(name, prefix) && isupper((unsigned char)name[strlen(prefix)]);
}

static bool is_io_name(const char *name) {
    static const char *const names[] = {
        "open",  "open64", "openat", "openat64", "creat",  "close", "read",   "pread",
        "readv", "write",  "pwrite", "writev",   "lseek",  "fsync", "dup",    "dup2",
        "dup3",  "fopen",  "fdopen", "freopen",  "fclose", "fread", "fwrite", "fseek"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* EZTrace gives every region the paradigm USER, and some tools give wrong ones. */
static enum group group_by_name(const char *name) {
    if (is_mpi_name(name))
        return GROUP_MPI;
    if (starts_with(name, "!$omp") || starts_with(name, "OpenMP "))
        return GROUP_OPENMP;
    if (starts_with(name, "pthread_") || strcmp(name, "sem_wait") == 0 ||
        strcmp(name, "sem_post") == 0)
        return GROUP_PTHREAD;
    if (is_api_name(name, "cuda") || is_api_name(name, "cu"))
        return GROUP_CUDA;
    if (starts_with(name, "EZTrace ") || strcmp(name, "MEASUREMENT OFF") == 0)
        return GROUP_TRACER;
    return is_io_name(name) ? GROUP_IO : GROUP_APPLICATION;
}

/* Score-P's own: what it fills a stream's gaps with, and its emptying of the device's buffers. */
static bool is_accelerator_bookkeeping(const char *name) {
    static const char *const names[] = {"COMPUTE IDLE", "compute_idle", "gpu_idle", "BUFFER FLUSH",
                                        "flush_cupti_activity_buffer"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* A graph's launch starts any number of kernels, and a host function's none. */
static bool is_launch_name(const char *name) {
    if (is_api_name(name, "cuda") || is_api_name(name, "cu") || is_api_name(name, "hip"))
        return strstr(name, "Launch") && !strstr(name, "Graph") && !strstr(name, "HostFunc");
    return strcmp(name, "clEnqueueNDRangeKernel") == 0 || strcmp(name, "clEnqueueTask") == 0 ||
           starts_with(name, "acc_launch");
}

static enum offload offload_of(const char *name, enum group group) {
    if (strcmp(name, "!$omp target") == 0 || starts_with(name, "!$omp target @") ||
        starts_with(name, "!$omp targetmap"))
        return OFFLOAD_TARGET;
    if (starts_with(name, "!$omp targetupdate") || starts_with(name, "!$omp targetdata"))
        return OFFLOAD_DATA;
    return group != GROUP_APPLICATION && is_launch_name(name) ? OFFLOAD_LAUNCH : OFFLOAD_NONE;
}

/* A sample names the libraries' own symbols, which no wrapper would. */
static enum group sampled_group(const char *name) {
    static const struct {
        const char *prefix;
        enum group group;
    } libraries[] = {
        {"PMPI_", GROUP_MPI},          {"pmpi_", GROUP_MPI},    {"ompi_", GROUP_MPI},
        {"opal_", GROUP_MPI},          {"mca_", GROUP_MPI},     {"MPIR_", GROUP_MPI},
        {"MPID", GROUP_MPI},           {"shmem_", GROUP_SHMEM}, {"pshmem_", GROUP_SHMEM},
        {"GOMP_", GROUP_OPENMP},       {"gomp_", GROUP_OPENMP}, {"__kmp", GROUP_OPENMP},
        {"__pthread_", GROUP_PTHREAD},
    };
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (starts_with(name, libraries[i].prefix))
            return libraries[i].group;
    return group_by_name(name);
}

/* Before the role KERNEL existed, kernels were the functions of an accelerator's paradigm. */
static enum group accelerator_group(const struct raw_region *region, const char *name,
                                    enum group api) {
    if (is_accelerator_bookkeeping(name))
        return GROUP_TRACER;
    bool is_api = is_api_name(name, "cuda") || is_api_name(name, "cu") ||
                  is_api_name(name, "hip") || is_api_name(name, "cl");
    return region->role == OTF2_REGION_ROLE_FUNCTION && !is_api ? GROUP_KERNEL : api;
}

static enum group group_of(const struct raw_region *region, const char *name) {
    if (region->role == ROLE_KERNEL)
        return GROUP_KERNEL;
    if (region->role == OTF2_REGION_ROLE_FILE_IO ||
        region->role == OTF2_REGION_ROLE_FILE_IO_METADATA)
        return region->paradigm == OTF2_PARADIGM_MPI ? GROUP_MPI : GROUP_IO;
    /* Score-P wraps a whole program in an artificial region: time in it is the application's. */
    if (region->role == OTF2_REGION_ROLE_ARTIFICIAL &&
        (region->paradigm == OTF2_PARADIGM_MPI ||
         region->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM))
        return strstr(name, "FLUSH") ? GROUP_TRACER : GROUP_APPLICATION;

    /* Otter gives OpenMP's barriers their role, but no paradigm. */
    bool is_barrier = region->role == OTF2_REGION_ROLE_BARRIER ||
                      region->role == OTF2_REGION_ROLE_IMPLICIT_BARRIER ||
                      region->role == OTF2_REGION_ROLE_TASK_WAIT;
    if (is_barrier && region->paradigm == OTF2_PARADIGM_UNKNOWN &&
        group_by_name(name) == GROUP_APPLICATION)
        return GROUP_OPENMP;

    switch (region->paradigm) {
    case OTF2_PARADIGM_MPI:
        return strcmp(name, "PARALLEL") == 0 ? GROUP_APPLICATION : GROUP_MPI;
    case OTF2_PARADIGM_SHMEM:
        return GROUP_SHMEM;
    case OTF2_PARADIGM_OPENMP:
        return GROUP_OPENMP;
    case OTF2_PARADIGM_PTHREAD:
        return GROUP_PTHREAD;
    case OTF2_PARADIGM_CUDA:
        return accelerator_group(region, name, GROUP_CUDA);
    case OTF2_PARADIGM_HIP:
        return accelerator_group(region, name, GROUP_HIP);
    case OTF2_PARADIGM_OPENCL:
        return accelerator_group(region, name, GROUP_OPENCL);
    case OTF2_PARADIGM_OPENACC:
        return GROUP_OPENACC;
    case OTF2_PARADIGM_MEASUREMENT_SYSTEM:
        return GROUP_TRACER;
    case OTF2_PARADIGM_SAMPLING:
        return sampled_group(name);
    case OTF2_PARADIGM_COMPILER:
        return GROUP_APPLICATION;
    default:
        return group_by_name(name);
    }
}

static enum region_role openmp_role(const char *name) {
    static const char *const waits[] = {"barrier",     "wait",     "yield", "critical", "ordered",
                                        "_lock",       " lock",    "mutex", "atomic",   "flush",
                                        "create task", "overhead", "sleep", "suspend"};
    /* The source file's name follows the @. */
    char *construct = string_format("%.*s", (int)strcspn(name, "@"), name);
    bool is_wait = false;
    for (size_t i = 0; i < COUNT_OF(waits); i++)
        is_wait |= strstr(construct, waits[i]) != NULL;
    is_wait &= !strstr(construct, "sblock");
    /* A name without a blank is a function of the runtime. In a target construct, the host waits.
     */
    bool is_body =
        strchr(construct, ' ') && !strstr(construct, "target") && !strstr(construct, "offload");
    free(construct);
    return is_wait ? IS_OPENMP_WAIT : is_body ? IS_OPENMP_WORK : IS_PLAIN;
}

static enum region_role role_of(const char *name, enum group group) {
    if (group == GROUP_OPENMP)
        return openmp_role(name);
    /* Score-P's filler on a stream, and the kernel's idle task as lo2s names it. */
    if ((group == GROUP_TRACER && strcasestr(name, "idle")) || strcmp(name, "<idle> (0)") == 0)
        return IS_IDLE;
    return strcmp(name, "Working") == 0 ? IS_THREAD_LIFE : IS_PLAIN; /* EZTrace's. */
}

static void add_built_in_regions(struct definitions *definitions) {
    static const char *const names[BUILT_IN_REGIONS] = {
        [REGION_UNDEFINED] = "(undefined region)",
        [REGION_COPY_TO_DEVICE] = "copy H→D",
        [REGION_COPY_TO_HOST] = "copy D→H",
        [REGION_COPY_ON_DEVICE] = "copy D→D",
    };
    for (uint32_t i = 0; i < BUILT_IN_REGIONS; i++) {
        enum group group = region_is_copy(i) ? GROUP_COPY : GROUP_APPLICATION;
        array_push(&definitions->regions, (struct region){.name = string_copy(names[i]),
                                                          .mangled_name = string_copy(names[i]),
                                                          .file = string_copy(""),
                                                          .group = group});
    }
}

/* EZTrace gives every function the user's paradigm. */
static bool is_state(const struct raw_region *raw) {
    return raw->paradigm == OTF2_PARADIGM_USER && raw->role != OTF2_REGION_ROLE_FUNCTION &&
           raw->role != OTF2_REGION_ROLE_ARTIFICIAL;
}

/* The caller frees it. */
static char *mangled_name_of(const struct catalog *catalog, const struct raw_region *raw) {
    const char *canonical = catalog_string(catalog, raw->canonical_name);
    return string_copy(*canonical ? canonical : catalog_string(catalog, raw->name));
}

static uint32_t find_or_add_region(struct archive *archive, struct map *by_name,
                                   const struct raw_region *raw) {
    struct definitions *definitions = &archive->definitions;
    char *name = demangled(catalog_string(&archive->catalog, raw->name));
    uint64_t key = hash_bytes(name, strlen(name), 0);
    for (uint32_t known; (known = map_index(by_name, key)) != NONE; key++) {
        if (strcmp(definitions->regions.items[known].name, name) == 0) {
            /* The compiler's launch stub has its kernel's name. */
            struct region *region = &definitions->regions.items[known];
            if (group_of(raw, name) == GROUP_KERNEL && region->group != GROUP_KERNEL) {
                region->group = GROUP_KERNEL;
                free(region->mangled_name);
                region->mangled_name = mangled_name_of(&archive->catalog, raw);
            }
            free(name);
            return known;
        }
    }
    map_put(by_name, key, definitions->regions.count);
    char *file = string_copy(catalog_string(&archive->catalog, raw->file));
    char *mangled = mangled_name_of(&archive->catalog, raw);
    enum group group = group_of(raw, name);
    array_push(&definitions->regions,
               (struct region){.name = name,
                               .mangled_name = mangled,
                               .file = file,
                               .line = raw->line,
                               .group = group,
                               .offload = offload_of(name, group),
                               .role = role_of(name, group),
                               .is_artificial = raw->role == OTF2_REGION_ROLE_ARTIFICIAL,
                               .is_state = is_state(raw)});
    return (uint32_t)definitions->regions.count - 1;
}

void interpret_regions(struct archive *archive) {
    add_built_in_regions(&archive->definitions);
    struct map by_name = {0};
    array_each(raw, &archive->catalog.regions)
        if (map_index(&archive->region_by_id, raw->id) == NONE)
            map_put(&archive->region_by_id, raw->id, find_or_add_region(archive, &by_name, raw));
    map_free(&by_name);
    shorten_region_names(&archive->definitions);
}

/* Adds a context after those of its ancestors that are not yet there. */
static void add_context(struct archive *archive, struct map *unplaced, uint32_t id) {
    const struct raw_context *raws = archive->catalog.contexts.items;
    index_array chain = {0};
    /* Taking each out of `unplaced` also ends a chain of parents that runs in a circle. */
    for (uint32_t raw; (raw = (uint32_t)map_remove(unplaced, id)) != NONE; id = raws[raw].parent)
        array_push(&chain, raw);
    while (chain.count > 0) {
        const struct raw_context *raw = &raws[chain.items[--chain.count]];
        uint32_t region = map_index(&archive->region_by_id, raw->region);
        struct context context = {region == NONE ? REGION_UNDEFINED : region,
                                  map_index(&archive->context_by_id, raw->parent)};
        map_put(&archive->context_by_id, raw->id, archive->definitions.contexts.count);
        array_push(&archive->definitions.contexts, context);
    }
    array_free(&chain);
}

void interpret_contexts(struct archive *archive) {
    struct map unplaced = {0};
    for (size_t i = 0; i < archive->catalog.contexts.count; i++)
        if (archive->catalog.contexts.items[i].id != NONE)
            map_add(&unplaced, archive->catalog.contexts.items[i].id, i);
    array_each(raw, &archive->catalog.contexts)
        add_context(archive, &unplaced, raw->id);
    map_free(&unplaced);
}
