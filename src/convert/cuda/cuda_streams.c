#include "convert/cuda/cuda_streams.h"

#include "otf2/definitions/properties.h"

void add_correlation(struct converted_lane *lane, uint32_t correlation) {
    if (correlation)
        lane_add_number(lane->out, CORRELATION_ATTRIBUTE, correlation);
}

struct work_end {
    uint64_t time;
    size_t work;
};

/* Both orders nest what can be nested. */
static int compare_begins(const void *left, const void *right) {
    const struct stream_work *a = left;
    const struct stream_work *b = right;
    if (a->begin != b->begin)
        return COMPARE(a->begin, b->begin);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->correlation, b->correlation);
}

static int compare_ends(const void *left, const void *right) {
    const struct work_end *a = left;
    const struct work_end *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(b->work, a->work);
}

static OTF2_ErrorCode write_begin(struct converted_lane *lane, const struct stream_work *work,
                                  OTF2_RmaWinRef window, uint64_t number) {
    uint64_t time = lane_time(lane->out, work->begin);
    if (work->region != NONE) {
        add_correlation(lane, work->correlation);
        return OTF2_EvtWriter_Enter(lane->out->events, lane->out->attributes, time, work->region);
    }
    if (work->is_to_host)
        return OTF2_EvtWriter_RmaPut(lane->out->events, NULL, time, window, work->remote,
                                     work->bytes, number);
    return OTF2_EvtWriter_RmaGet(lane->out->events, NULL, time, window, work->remote, work->bytes,
                                 number);
}

static OTF2_ErrorCode write_end(struct converted_lane *lane, const struct stream_work *work,
                                OTF2_RmaWinRef window, uint64_t number) {
    uint64_t time = lane_time(lane->out, work->end);
    if (work->region != NONE)
        return OTF2_EvtWriter_Leave(lane->out->events, NULL, time, work->region);
    return OTF2_EvtWriter_RmaOpCompleteBlocking(lane->out->events, NULL, time, window, number);
}

void write_stream(struct conversion *conversion, struct converted_lane *lane,
                  stream_work_list *list, OTF2_RmaWinRef window) {
    if (list->count == 0)
        return;
    array_sort(list, compare_begins);
    const struct stream_work *work = list->items;
    struct work_end *ends = memory_new(list->count, sizeof *ends);
    for (size_t i = 0; i < list->count; i++)
        ends[i] = (struct work_end){work[i].end, i};
    qsort(ends, list->count, sizeof *ends, compare_ends);

    size_t next = 0;
    for (const struct work_end *end = ends; end < ends + list->count; end++) {
        for (; next < list->count && work[next].begin < end->time; next++)
            check_written(conversion->writer, write_begin(lane, &work[next], window, next));
        check_written(conversion->writer, write_end(lane, &work[end->work], window, end->work));
    }
    free(ends);
}
