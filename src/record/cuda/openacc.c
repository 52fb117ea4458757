/* OpenACC's constructs, through that standard's profiling interface. The runtime finds it by
 * ACC_PROFLIB. CUPTI's records of the same events come late, and on another thread. */
#include "record/cuda/names.h"
#include "record/recorder.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* The beginning of acc_prof_info, whose header only OpenACC compilers have. */
struct profiling_info {
    int event;
    int valid_bytes;
};

/* The end of acc_prof_info. Where it lies depends on the type acc_device_t before it, which has 32
 * bits with gcc and NVIDIA's compilers, and 64 with Cray's. */
struct source_info {
    const char *file;
    const char *function;
    int line;
    int other_lines[3];
};

enum { INFO_BYTES_WITH_32_BITS = 72, INFO_BYTES_WITH_64_BITS = 80 };

typedef void event_handler(const struct profiling_info *info, void *event_info, void *api_info);
typedef void registrar(int event, event_handler *handler, int how);

/* By the acc_event_t of their start. That of the end is one more. */
static const char *const names[] = {
    [1] = "acc_device_init", [10] = "acc_data_enter", [12] = "acc_data_exit",
    [14] = "acc_update",     [16] = "acc_compute",    [18] = "acc_launch_kernel",
    [20] = "acc_upload",     [22] = "acc_download",   [24] = "acc_wait",
};

/* An end may give another line than its start, or none. */
static _Thread_local uint32_t open_regions[COUNT_OF(names)];

static bool is_start(int event) {
    return event >= 0 && event < (int)COUNT_OF(names) && names[event];
}

static uint32_t region_of(const struct profiling_info *info) {
    struct source_info source = {0};
    if (info->valid_bytes == INFO_BYTES_WITH_32_BITS ||
        info->valid_bytes == INFO_BYTES_WITH_64_BITS)
        memcpy(&source, (const char *)info + info->valid_bytes - sizeof source, sizeof source);
    bool has_line = source.file && source.line > 0;
    char name[320];
    if (has_line)
        snprintf(name, sizeof name, "%s@%s:%d", names[info->event], basename(source.file),
                 source.line);
    return region_named(has_line ? name : names[info->event], OTF2_PARADIGM_OPENACC,
                        OTF2_REGION_ROLE_WRAPPER);
}

static void follow_event(const struct profiling_info *info, void *event_info, void *api_info) {
    (void)event_info, (void)api_info;
    int saved = errno;
    if (is_start(info->event)) {
        open_regions[info->event] = region_of(info);
        log_event(LOG_ENTER, record_now(), open_regions[info->event]);
    } else if (is_start(info->event - 1) && open_regions[info->event - 1]) {
        log_event(LOG_LEAVE, record_now(), open_regions[info->event - 1]);
    }
    errno = saved;
}

EXPORTED void acc_register_library(registrar *add, registrar *remove, void *look_up);

void acc_register_library(registrar *add, registrar *remove, void *look_up) {
    (void)remove, (void)look_up;
    static atomic_bool has_begun;
    if (!getenv(SETTING_FOLDER) || atomic_exchange(&has_begun, true))
        return;
    for (int event = 0; event < (int)COUNT_OF(names); event++) {
        if (is_start(event)) {
            add(event, follow_event, 0);
            add(event + 1, follow_event, 0);
        }
    }
}
