#include "index/mpi/post.h"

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

struct sorter {
    const struct definitions *definitions;
    uint32_t rank;
    uint32_t first_lane;
    bool tracks_sends;
    struct post post;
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

void post_free(struct post *post) {
    array_free(&post->sends);
    array_free(&post->cancelled_sends);
    array_free(&post->runs);
    free(post->run_bytes);
    anomalies_free(&post->anomalies);
    *post = (struct post){0};
}

struct sorter *sorter_new(const struct definitions *definitions, uint32_t rank, bool tracks_sends) {
    struct sorter *sorter = memory_new(1, sizeof *sorter);
    sorter->tracks_sends = tracks_sends;
    sorter->definitions = definitions;
    sorter->rank = rank;
    sorter->first_lane = definitions->ranks.items[rank].first_lane;
    return sorter;
}

/* The other end's rank, or NONE if there is no message to match. */
static uint32_t peer_rank(struct sorter *sorter, const struct message_event *event) {
    if (event->peer != NONE)
        return rank_of(sorter->definitions, event->peer);
    if (!event->null_peer)
        anomaly_note(&sorter->post.anomalies, ANOMALY_UNKNOWN_PEER, event->lane, event->time);
    return NONE;
}

static void add_send(struct sorter *sorter, const struct message_event *event) {
    struct post *post = &sorter->post;
    uint32_t receiver = peer_rank(sorter, event);
    if (receiver == NONE)
        return;
    array_reserve(&post->sends, post->sends.count + LARGEST_ENTRY);
    uint8_t *out = post->sends.items + post->sends.count;
    out = varint_put(out, event->time - sorter->last_send);
    out = varint_put(out, event->lane - sorter->first_lane);
    out = varint_put(out, receiver);
    out = varint_put(out, event->communicator);
    out = varint_put(out, event->tag);
    out = varint_put(out, event->bytes);
    post->sends.count = (size_t)(out - post->sends.items);
    sorter->last_send = event->time;
    post->send_count++;
}

static void add_to_run(struct sorter *sorter, const struct posting *posting) {
    uint32_t index = map_index(&sorter->run_by_sender, posting->sender);
    if (index == NONE) {
        index = (uint32_t)sorter->runs.count;
        map_put(&sorter->run_by_sender, posting->sender, index);
        array_push(&sorter->runs, (struct open_run){.sender = posting->sender});
    }
    struct open_run *run = &sorter->runs.items[index];
    array_reserve(&run->bytes, run->bytes.count + LARGEST_ENTRY);
    uint8_t *out = run->bytes.items + run->bytes.count;
    out = varint_put(out, zigzag(posting->time - run->last_time));
    out = varint_put(out, posting->lane - sorter->first_lane);
    out = varint_put(out, posting->communicator);
    out = varint_put(out, posting->tag);
    run->bytes.count = (size_t)(out - run->bytes.items);
    run->last_time = posting->time;
    run->count++;
}

/* Passes on the postings that no open one precedes, or at the end all of them. */
static void release_postings(struct sorter *sorter, bool at_end) {
    for (; sorter->head < sorter->postings.count; sorter->head++) {
        const struct posting *posting = &sorter->postings.items[sorter->head];
        if (posting->state == POSTING_OPEN && !at_end)
            break;
        if (posting->state == POSTING_COMPLETE)
            add_to_run(sorter, posting);
    }
    size_t waiting = sorter->postings.count - sorter->head;
    if (sorter->head >= POSTINGS_WORTH_MOVING && sorter->head >= waiting) {
        memmove(sorter->postings.items, sorter->postings.items + sorter->head,
                waiting * sizeof(struct posting));
        sorter->first_number += sorter->head;
        sorter->postings.count = waiting;
        sorter->head = 0;
    }
}

static uint64_t new_posting(struct sorter *sorter) {
    array_push(&sorter->postings, (struct posting){.sender = NONE, .state = POSTING_OPEN});
    return sorter->first_number + sorter->postings.count - 1;
}

static struct posting *posting_at(const struct sorter *sorter, uint64_t number) {
    return &sorter->postings.items[number - sorter->first_number];
}

static void set_envelope(struct sorter *sorter, uint64_t number,
                         const struct message_event *event) {
    struct posting *posting = posting_at(sorter, number);
    posting->sender = peer_rank(sorter, event);
    posting->communicator = event->communicator;
    posting->tag = event->tag;
}

static void complete(struct sorter *sorter, uint64_t number, const struct message_event *event) {
    if (number == MAP_ABSENT)
        return;
    struct posting *posting = posting_at(sorter, number);
    posting->time = event->time;
    posting->lane = event->lane;
    posting->state = posting->sender == NONE ? POSTING_DROPPED : POSTING_COMPLETE;
    release_postings(sorter, false);
}

static void drop(struct sorter *sorter, uint64_t number) {
    if (number == MAP_ABSENT)
        return;
    posting_at(sorter, number)->state = POSTING_DROPPED;
    release_postings(sorter, false);
}

/* An id that recurs while still open lost its completion record, as all do in EZTrace's traces. */
static void remember(struct sorter *sorter, struct map *by_id, uint64_t id, uint64_t number) {
    if (number != MAP_ABSENT)
        drop(sorter, map_put(by_id, id, number));
}

/* The id now means this send, whatever had it before, or nothing if there is no message. */
static void start_send(struct sorter *sorter, const struct message_event *event) {
    drop(sorter, map_remove(&sorter->posting_by_request, event->request));
    if (event->peer == NONE)
        map_remove(&sorter->send_by_request, event->request);
    else
        map_put(&sorter->send_by_request, event->request, sorter->post.send_count);
}

/* Most receives are the first that is open, and so need not wait in the queue. */
static void add_receive(struct sorter *sorter, const struct message_event *event) {
    uint64_t number = event->kind == EVENT_RECEIVE
                          ? MAP_ABSENT
                          : map_remove(&sorter->posting_by_request, event->request);
    if (number == MAP_ABSENT)
        number = new_posting(sorter);
    if (number != sorter->first_number + sorter->head || event->peer == NONE) {
        set_envelope(sorter, number, event);
        complete(sorter, number, event);
        return;
    }
    add_to_run(sorter, &(struct posting){event->time, event->lane, peer_rank(sorter, event),
                                         event->communicator, event->tag, POSTING_COMPLETE});
    sorter->head++;
    release_postings(sorter, false);
}

static void add_probe(struct sorter *sorter, const struct message_event *event) {
    if (event->handle == NO_HANDLE)
        return;
    uint64_t number = new_posting(sorter);
    set_envelope(sorter, number, event);
    remember(sorter, &sorter->posting_by_handle, event->handle, number);
}

static void cancel(struct sorter *sorter, uint64_t request) {
    sorter->post.has_cancels = true;
    uint64_t posting = map_remove(&sorter->posting_by_request, request);
    uint64_t send = map_remove(&sorter->send_by_request, request);
    if (posting != MAP_ABSENT)
        drop(sorter, posting);
    else if (send != MAP_ABSENT)
        array_push(&sorter->post.cancelled_sends, send);
}

static void add_event(struct sorter *sorter, const struct message_event *event) {
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_SEND_START:
        if (event->kind == EVENT_SEND_START && sorter->tracks_sends)
            start_send(sorter, event);
        add_send(sorter, event);
        break;
    case EVENT_SEND_COMPLETE:
        map_remove(&sorter->send_by_request, event->request);
        break;
    case EVENT_RECEIVE:
    case EVENT_RECEIVE_COMPLETE:
        add_receive(sorter, event);
        break;
    case EVENT_RECEIVE_POST:
        remember(sorter, &sorter->posting_by_request, event->request, new_posting(sorter));
        break;
    case EVENT_CANCEL:
        cancel(sorter, event->request);
        break;
    case EVENT_PROBE:
        add_probe(sorter, event);
        break;
    case EVENT_PROBED_RECEIVE:
        complete(sorter, map_remove(&sorter->posting_by_handle, event->handle), event);
        break;
    case EVENT_PROBED_POST:
        remember(sorter, &sorter->posting_by_request, event->request,
                 map_remove(&sorter->posting_by_handle, event->handle));
        break;
    default:
        complete(sorter, map_remove(&sorter->posting_by_request, event->request), event);
    }
}

INLINE_CALLS void sorter_add(struct sorter *sorter, const struct message_event *events,
                             size_t count) {
    for (size_t i = 0; i < count; i++)
        add_event(sorter, &events[i]);
}

/* One block for all runs: with many peers, their own blocks would cost more than their content. */
static void gather_runs(struct sorter *sorter) {
    struct post *post = &sorter->post;
    size_t size = 0;
    array_each(run, &sorter->runs)
        size += run->bytes.count;
    uint8_t *out = post->run_bytes = memory_resize(NULL, size, 1);
    array_reserve(&post->runs, sorter->runs.count);
    array_each(run, &sorter->runs) {
        array_push(&post->runs, (struct receive_run){run->sender, sorter->rank, run->count, out,
                                                     run->bytes.count});
        out = mempcpy(out, run->bytes.items, run->bytes.count);
        array_free(&run->bytes);
    }
}

struct post sorter_finish(struct sorter *sorter) {
    release_postings(sorter, true);
    gather_runs(sorter);
    struct post post = sorter->post;
    array_trim(&post.sends);
    array_sort(&post.cancelled_sends, compare_uint64);
    array_free(&sorter->postings);
    array_free(&sorter->runs);
    map_free(&sorter->send_by_request);
    map_free(&sorter->posting_by_request);
    map_free(&sorter->posting_by_handle);
    map_free(&sorter->run_by_sender);
    free(sorter);
    return post;
}
