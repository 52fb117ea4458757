#include "record/cuda/activities.h"

#include "record/cuda/names.h"
#include "record/cuda_records.h"
#include "record/recorder.h"

/* Each log holds a mapping, and some programs make a stream for every step. */
enum { MOST_OWN_LOGS = 256, MOST_DEVICES = 64 };

static uint64_t keys[MOST_OWN_LOGS + MOST_DEVICES];
static struct log logs[MOST_OWN_LOGS + MOST_DEVICES];
static size_t log_count;

static size_t place_of_key(uint64_t key) {
    size_t place = 0;
    while (place < log_count && keys[place] != key)
        place++;
    return place;
}

static struct log *log_of_stream(uint32_t device, uint32_t stream, uint64_t time) {
    uint64_t key = cuda_stream_key(device, stream);
    size_t place = place_of_key(key);
    if (place == log_count && log_count >= MOST_OWN_LOGS) {
        key = cuda_stream_key(device, CUDA_OTHER_STREAMS);
        place = SMALLER(place_of_key(key), COUNT_OF(logs) - 1);
    }
    if (place == log_count) {
        keys[log_count++] = key;
        tview_log_open_stream(&logs[place]);
        log_append(&logs[place], CUDA_STREAM, time, 0, &key, 1, false);
    }
    return &logs[place];
}

struct work {
    uint64_t begin;
    uint64_t end;
    uint32_t device;
    uint32_t stream;
    uint32_t correlation;
};

/* All kinds of activity have these fields, but in different places. */
#define WORK_OF(activity)                                                                          \
    ((struct work){(activity)->start, (activity)->end, (activity)->deviceId, (activity)->streamId, \
                   (activity)->correlationId})

static bool log_work(struct work work, unsigned kind, uint32_t small, uint64_t bytes) {
    if (work.begin == CUPTI_TIMESTAMP_UNKNOWN || work.end < work.begin)
        return false;
    const uint64_t fields[] = {work.end, work.correlation, bytes};
    log_append(log_of_stream(work.device, work.stream, work.begin), kind, work.begin, small, fields,
               kind == CUDA_COPY ? 3 : 2, false);
    return true;
}

static bool log_kernel(struct work work, const char *name) {
    uint32_t region = region_named(name && *name ? name : "(unnamed kernel)", OTF2_PARADIGM_CUDA,
                                   OTF2_REGION_ROLE_FUNCTION);
    return log_work(work, CUDA_KERNEL, region, 0);
}

static enum cuda_direction direction_of(uint8_t copy_kind) {
    switch (copy_kind) {
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOD:
    case CUPTI_ACTIVITY_MEMCPY_KIND_HTOA:
        return CUDA_TO_DEVICE;
    case CUPTI_ACTIVITY_MEMCPY_KIND_DTOH:
    case CUPTI_ACTIVITY_MEMCPY_KIND_ATOH:
        return CUDA_TO_HOST;
    default:
        return CUDA_ON_DEVICE;
    }
}

bool log_activity(const CUpti_Activity *activity) {
    const kernel_activity *kernel = (const void *)activity;
    const copy_activity *copy = (const void *)activity;
    const peer_copy_activity *peer_copy = (const void *)activity;
    const memset_activity *fill = (const void *)activity;
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL:
        return log_kernel(WORK_OF(kernel), kernel->name);
    case CUPTI_ACTIVITY_KIND_MEMSET:
        return log_kernel(WORK_OF(fill), "CUDA memset");
    case CUPTI_ACTIVITY_KIND_MEMCPY:
        /* A copy within the host is no work of a device's. Its call shows the time. */
        return copy->copyKind == CUPTI_ACTIVITY_MEMCPY_KIND_HTOH ||
               log_work(WORK_OF(copy), CUDA_COPY, direction_of(copy->copyKind), copy->bytes);
    case CUPTI_ACTIVITY_KIND_MEMCPY2:
        return log_work(WORK_OF(peer_copy), CUDA_COPY, CUDA_ON_DEVICE, peer_copy->bytes);
    default:
        return true;
    }
}
