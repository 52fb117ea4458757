#include "index/mpi/match_queue.h"

#include "base/varint.h"

#include <string.h>

enum { LARGEST_ENTRY = 6 * VARINT_MAX_SIZE, POSTINGS_WORTH_MOVING = 1024 };

enum posting_state { POSTING_OPEN, POSTING_COMPLETE, POSTING_DROPPED };

/* A receive. It takes its place in MPI's order when posted, but names its sender only at the end.
 */
struct posting {
    ticks time;
    uint32_t lane;
    uint32_t sender;
    uint32_t communicator;
    uint32_t tag;
    enum posting_state state;
};

struct open_run {
    uint32_t sender;
    uint64_t count;
    ticks last_time;
    byte_array bytes;
};

struct queue_builder {
    const struct definitions *definitions;
    uint32_t rank;
    uint32_t first_lane;
    bool tracks_sends;
    struct match_queue queue;
    ticks last_send;
    ARRAY(struct posting) postings; /* A queue. Entry i has the number `first_number` + i. */
    uint64_t first_number;
    size_t head;
    struct map send_by_request;
    struct map posting_by_request;
    struct map posting_by_handle;
    ARRAY(struct open_run) runs;
    struct map run_by_sender;
};

void match_queue_free(struct match_queue *queue) {
    array_free(&queue->sends);
    array_free(&queue->cancelled_sends);
    array_free(&queue->runs);
    free(queue->run_bytes);
    anomalies_free(&queue->anomalies);
    *queue = (struct match_queue){0};
}

struct queue_builder *queue_builder_new(const struct definitions *definitions, uint32_t rank,
                                        bool tracks_sends) {
    struct queue_builder *builder = memory_new(1, sizeof *builder);
    builder->tracks_sends = tracks_sends;
    builder->definitions = definitions;
    builder->rank = rank;
    builder->first_lane = definitions->ranks.items[rank].first_lane;
    return builder;
}

/* The other end's rank, or NONE if there is no message to match. */
static uint32_t peer_rank(struct queue_builder *builder, const struct message_event *event) {
    if (event->peer != NONE)
        return rank_of(builder->definitions, event->peer);
    if (!event->null_peer)
        anomaly_note(&builder->queue.anomalies, ANOMALY_UNKNOWN_PEER, event->lane, event->time);
    return NONE;
}

static void add_send(struct queue_builder *builder, const struct message_event *event) {
    struct match_queue *queue = &builder->queue;
    uint32_t receiver = peer_rank(builder, event);
    if (receiver == NONE)
        return;
    array_reserve(&queue->sends, queue->sends.count + LARGEST_ENTRY);
    uint8_t *out = queue->sends.items + queue->sends.count;
    out = varint_put(out, event->time - builder->last_send);
    out = varint_put(out, event->lane - builder->first_lane);
    out = varint_put(out, receiver);
    out = varint_put(out, event->communicator);
    out = varint_put(out, event->tag);
    out = varint_put(out, event->bytes);
    queue->sends.count = (size_t)(out - queue->sends.items);
    builder->last_send = event->time;
    queue->send_count++;
}

static void add_to_run(struct queue_builder *builder, const struct posting *posting) {
    uint32_t index = map_index(&builder->run_by_sender, posting->sender);
    if (index == NONE) {
        index = (uint32_t)builder->runs.count;
        map_put(&builder->run_by_sender, posting->sender, index);
        array_push(&builder->runs, (struct open_run){.sender = posting->sender});
    }
    struct open_run *run = &builder->runs.items[index];
    array_reserve(&run->bytes, run->bytes.count + LARGEST_ENTRY);
    uint8_t *out = run->bytes.items + run->bytes.count;
    out = varint_put(out, zigzag(posting->time - run->last_time));
    out = varint_put(out, posting->lane - builder->first_lane);
    out = varint_put(out, posting->communicator);
    out = varint_put(out, posting->tag);
    run->bytes.count = (size_t)(out - run->bytes.items);
    run->last_time = posting->time;
    run->count++;
}

/* Passes on the postings that no open one precedes, or at the end all of them. */
static void release_postings(struct queue_builder *builder, bool at_end) {
    for (; builder->head < builder->postings.count; builder->head++) {
        const struct posting *posting = &builder->postings.items[builder->head];
        if (posting->state == POSTING_OPEN && !at_end)
            break;
        if (posting->state == POSTING_COMPLETE)
            add_to_run(builder, posting);
    }
    size_t waiting = builder->postings.count - builder->head;
    if (builder->head >= POSTINGS_WORTH_MOVING && builder->head >= waiting) {
        memmove(builder->postings.items, builder->postings.items + builder->head,
                waiting * sizeof(struct posting));
        builder->first_number += builder->head;
        builder->postings.count = waiting;
        builder->head = 0;
    }
}

static uint64_t new_posting(struct queue_builder *builder) {
    array_push(&builder->postings, (struct posting){.sender = NONE, .state = POSTING_OPEN});
    return builder->first_number + builder->postings.count - 1;
}

static struct posting *posting_at(const struct queue_builder *builder, uint64_t number) {
    return &builder->postings.items[number - builder->first_number];
}

static void set_envelope(struct queue_builder *builder, uint64_t number,
                         const struct message_event *event) {
    struct posting *posting = posting_at(builder, number);
    posting->sender = peer_rank(builder, event);
    posting->communicator = event->communicator;
    posting->tag = event->tag;
}

static void complete(struct queue_builder *builder, uint64_t number,
                     const struct message_event *event) {
    if (number == MAP_ABSENT)
        return;
    struct posting *posting = posting_at(builder, number);
    posting->time = event->time;
    posting->lane = event->lane;
    posting->state = posting->sender == NONE ? POSTING_DROPPED : POSTING_COMPLETE;
    release_postings(builder, false);
}

static void drop(struct queue_builder *builder, uint64_t number) {
    if (number == MAP_ABSENT)
        return;
    posting_at(builder, number)->state = POSTING_DROPPED;
    release_postings(builder, false);
}

/* An id that recurs while still open lost its completion record, as all do in EZTrace's traces. */
static void remember(struct queue_builder *builder, struct map *by_id, uint64_t id,
                     uint64_t number) {
    if (number != MAP_ABSENT)
        drop(builder, map_put(by_id, id, number));
}

/* The id now means this send, whatever had it before, or nothing if there is no message. */
static void start_send(struct queue_builder *builder, const struct message_event *event) {
    drop(builder, map_remove(&builder->posting_by_request, event->request));
    if (event->peer == NONE)
        map_remove(&builder->send_by_request, event->request);
    else
        map_put(&builder->send_by_request, event->request, builder->queue.send_count);
}

/* Most receives are the first that is open, and so need not wait in the queue. */
static void add_receive(struct queue_builder *builder, const struct message_event *event) {
    uint64_t number = event->kind == EVENT_RECEIVE
                          ? MAP_ABSENT
                          : map_remove(&builder->posting_by_request, event->request);
    if (number == MAP_ABSENT)
        number = new_posting(builder);
    if (number != builder->first_number + builder->head || event->peer == NONE) {
        set_envelope(builder, number, event);
        complete(builder, number, event);
        return;
    }
    add_to_run(builder, &(struct posting){event->time, event->lane, peer_rank(builder, event),
                                          event->communicator, event->tag, POSTING_COMPLETE});
    builder->head++;
    release_postings(builder, false);
}

static void add_probe(struct queue_builder *builder, const struct message_event *event) {
    if (event->handle == NO_HANDLE)
        return;
    uint64_t number = new_posting(builder);
    set_envelope(builder, number, event);
    remember(builder, &builder->posting_by_handle, event->handle, number);
}

static void cancel(struct queue_builder *builder, uint64_t request) {
    builder->queue.needs_send_requests = true;
    uint64_t posting = map_remove(&builder->posting_by_request, request);
    uint64_t send = map_remove(&builder->send_by_request, request);
    if (posting != MAP_ABSENT)
        drop(builder, posting);
    else if (send != MAP_ABSENT)
        array_push(&builder->queue.cancelled_sends, send);
}

static void add_event(struct queue_builder *builder, const struct message_event *event) {
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_SEND_START:
        if (event->kind == EVENT_SEND_START && builder->tracks_sends)
            start_send(builder, event);
        add_send(builder, event);
        break;
    case EVENT_SEND_COMPLETE:
        map_remove(&builder->send_by_request, event->request);
        break;
    case EVENT_RECEIVE:
    case EVENT_RECEIVE_COMPLETE:
        add_receive(builder, event);
        break;
    case EVENT_RECEIVE_POST:
        remember(builder, &builder->posting_by_request, event->request, new_posting(builder));
        break;
    case EVENT_CANCEL:
        cancel(builder, event->request);
        break;
    case EVENT_PROBE:
        add_probe(builder, event);
        break;
    case EVENT_PROBED_RECEIVE:
        complete(builder, map_remove(&builder->posting_by_handle, event->handle), event);
        break;
    case EVENT_PROBED_POST:
        remember(builder, &builder->posting_by_request, event->request,
                 map_remove(&builder->posting_by_handle, event->handle));
        break;
    default:
        complete(builder, map_remove(&builder->posting_by_request, event->request), event);
    }
}

INLINE_CALLS void queue_builder_add(struct queue_builder *builder,
                                    const struct message_event *events, size_t count) {
    for (size_t i = 0; i < count; i++)
        add_event(builder, &events[i]);
}

/* One block for all runs: with many peers, their own blocks would cost more than their content. */
static void gather_runs(struct queue_builder *builder) {
    struct match_queue *queue = &builder->queue;
    size_t size = 0;
    array_each(run, &builder->runs)
        size += run->bytes.count;
    uint8_t *out = queue->run_bytes = memory_resize(NULL, size, 1);
    array_reserve(&queue->runs, builder->runs.count);
    array_each(run, &builder->runs) {
        array_push(&queue->runs, (struct receive_run){run->sender, builder->rank, run->count, out,
                                                      run->bytes.count});
        out = mempcpy(out, run->bytes.items, run->bytes.count);
        array_free(&run->bytes);
    }
}

struct match_queue queue_builder_finish(struct queue_builder *builder) {
    release_postings(builder, true);
    gather_runs(builder);
    struct match_queue queue = builder->queue;
    array_trim(&queue.sends);
    array_sort(&queue.cancelled_sends, compare_uint64);
    array_free(&builder->postings);
    array_free(&builder->runs);
    map_free(&builder->send_by_request);
    map_free(&builder->posting_by_request);
    map_free(&builder->posting_by_handle);
    map_free(&builder->run_by_sender);
    free(builder);
    return queue;
}
