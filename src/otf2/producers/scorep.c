/* Score-P. Tools that rewrite its traces, such as CASITA, keep its names and drop the creator. */
#include "otf2/producers/scorep.h"

#include "base/text/text.h"

#include <otf2/otf2.h>
#include <string.h>

/* The filler of a stream's gaps, and the emptying of a device's buffers. */
static bool is_accelerator_bookkeeping(const char *name) {
    static const char *const names[] = {"COMPUTE IDLE", "compute_idle", "gpu_idle", "BUFFER FLUSH",
                                        "flush_cupti_activity_buffer"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

static void correct_accelerator_region(struct region *region) {
    if (is_accelerator_bookkeeping(region->name))
        region->group = GROUP_TRACER;
    else if (strcmp(region->name, "DEVICE SYNCHRONIZE") == 0)
        region->sync = SYNC_DEVICE;
    else if (strcmp(region->name, "WAIT FOR COMMAND QUEUE") == 0)
        region->sync = SYNC_STREAM;
}

/* A construct is named like "!$omp for @solve.c:12". */
static void correct_construct(struct region *region) {
    const char *name = region->name;
    if (strcmp(name, "!$omp target") == 0 || text_starts_with(name, "!$omp target @") ||
        text_starts_with(name, "!$omp targetmap"))
        region->offload = OFFLOAD_TARGET;
    if (text_starts_with(name, "!$omp targetupdate") || text_starts_with(name, "!$omp targetdata"))
        region->offload = OFFLOAD_DATA;
    const char *colon = strrchr(name + strcspn(name, "@"), ':');
    char *end = NULL;
    if (colon && strtoul(colon + 1, &end, 10) > 0 && !*end)
        region->line_in_name = (uint32_t)(colon + 1 - name);
}

void scorep_correct_region(const struct raw_region *raw, struct region *region) {
    bool is_mpi = raw->paradigm == OTF2_PARADIGM_MPI;
    /* An artificial region wraps the whole program, and time in it is the application's. */
    if (region->is_artificial && (is_mpi || raw->paradigm == OTF2_PARADIGM_MEASUREMENT_SYSTEM))
        region->group = strstr(region->name, "FLUSH") ? GROUP_TRACER : GROUP_APPLICATION;
    else if (is_mpi && strcmp(region->name, "PARALLEL") == 0)
        region->group = GROUP_APPLICATION;
    else if (strcmp(region->name, "MEASUREMENT OFF") == 0)
        region->group = GROUP_TRACER;
    else if (raw->paradigm == OTF2_PARADIGM_CUDA || raw->paradigm == OTF2_PARADIGM_HIP ||
             raw->paradigm == OTF2_PARADIGM_OPENCL)
        correct_accelerator_region(region);
    else if (region->group == GROUP_OPENMP)
        correct_construct(region);
}

/* "CUDA 0" from "CUDA[0:7]", and "MIC 0" from "MIC [0:RDMA]". NULL for other names. */
char *scorep_device_of_stream(const char *name) {
    const char *bracket = strchr(name, '[');
    if (!bracket || bracket == name)
        return NULL;
    size_t digits = strspn(bracket + 1, "0123456789");
    if (digits == 0 || bracket[1 + digits] != ':')
        return NULL;
    size_t letters = (size_t)(bracket - name) - (bracket[-1] == ' ');
    return string_format("%.*s %.*s", (int)letters, name, (int)digits, bracket + 1);
}

const struct producer scorep_producer = {
    .creator = "Score-P",
    .may_be_unnamed = true,
    .habits = {.writes_local_definitions = true},
    .spellings = (const struct spelling[]){{"traces", TERM_DEFAULT_ARCHIVE},
                                           {"#", TERM_NO_UNIT},
                                           {"CUDA_STREAM_REF", TERM_STREAM},
                                           {"OPENCL_QUEUE_REF", TERM_STREAM},
                                           {"callsite id", TERM_LAUNCH_SITE},
                                           {0}},
    .correct_region = scorep_correct_region,
    .device_of_stream = scorep_device_of_stream,
};
