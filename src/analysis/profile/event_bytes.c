#include "analysis/profile/event_bytes.h"

#include "otf2/events/cursor.h"

/* One worker's sums, and the counter records that wait for their enter or leave. */
struct meter {
    struct event_bytes bytes;
    uint64_t counter_bytes;
    ticks counter_time;
};

struct measuring {
    const struct report_request *request;
    struct meter meters[WORKERS_MAX];
};

static void add_event(struct meter *meter, const struct event *event, uint64_t size) {
    uint64_t with_counters = size + (event->time == meter->counter_time ? meter->counter_bytes : 0);
    meter->bytes.total += size;
    if (event->kind == EVENT_ENTER || event->kind == EVENT_LEAVE)
        meter->bytes.by_region[event->region] += with_counters;
    meter->counter_bytes = event->kind == EVENT_COUNTER ? with_counters : 0;
    meter->counter_time = event->time;
}

/* Goes event by event, since a whole batch does not tell where each of its events ends. */
static void add_leaf(struct meter *meter, struct cursor *cursor, const struct leaf *leaf,
                     struct range window) {
    struct batch batch;
    cursor_seek(cursor, leaf->offset, leaf->start);
    if (!cursor_begin_batch(cursor, &batch))
        return;
    /* A leaf that opens a chunk may have its offset at the end of the one before. */
    size_t first_record = (size_t)(batch.chunk.next - cursor->file.data) + CHUNK_HEADER_SIZE;
    size_t start = LARGER(leaf->offset, first_record);
    do {
        const struct event *event = &batch.events[batch.count - 1];
        if (range_holds(window, event->time))
            add_event(meter, event, cursor->offset - start);
        start = cursor->offset;
    } while (batch.count < leaf->events && cursor_read_event(cursor, &batch));
}

static void measure_lane(void *context, size_t job, unsigned worker) {
    struct measuring *measuring = context;
    const struct report_request *request = measuring->request;
    const struct trace *trace = request->trace;
    uint32_t lane = (uint32_t)job;
    const struct tree *tree = index_tree(trace->index, lane);
    if (!request_holds_lane(request, lane) || tree->events == 0)
        return;
    struct cursor cursor;
    if (cursor_open(&cursor, trace->archive, lane) != 0) {
        atomic_store(&trace->index->stale, true);
        return;
    }
    /* A copy, so that workers do not write to one cache line. */
    struct meter meter = {.bytes = measuring->meters[worker].bytes};
    if (!meter.bytes.by_region)
        meter.bytes.by_region = memory_new(trace->definitions->regions.count, sizeof(uint64_t));
    struct range window = request->selection->window;
    size_t before = tree_leaves_before(tree, window.begin);
    size_t end = tree_leaves_before(tree, window.end);
    for (size_t leaf = before ? before - 1 : 0; leaf < end && !cancelled(request->cancel); leaf++)
        add_leaf(&meter, &cursor, &tree->leaves.items[leaf], window);
    cursor_close(&cursor);
    measuring->meters[worker] = meter;
}

struct event_bytes event_bytes_measure(const struct report_request *request) {
    const struct definitions *definitions = request->trace->definitions;
    struct measuring measuring = {.request = request};
    workers_run(request->trace->threads, definitions->lanes.count, measure_lane, &measuring,
                request->cancel);
    struct event_bytes sum = {0, memory_new(definitions->regions.count, sizeof(uint64_t))};
    for (size_t worker = 0; worker < WORKERS_MAX; worker++) {
        struct event_bytes *part = &measuring.meters[worker].bytes;
        sum.total += part->total;
        for (size_t region = 0; part->by_region && region < definitions->regions.count; region++)
            sum.by_region[region] += part->by_region[region];
        free(part->by_region);
    }
    return sum;
}
