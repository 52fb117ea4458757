/* Follows the sends, receives and non-blocking collectives of one process from start to end.
 *
 * - An operation takes its place in MPI's order at its start. For a receive that a matching probe
 *   claims, that is the probe.
 * - Request ids are shared by all threads and all kinds of operation. An id means the latest
 *   operation that started with it, so each start of a persistent request is a new operation.
 * - An operation is lost if its id starts another one while it is open: it was freed, or the
 *   producer records no completions. It keeps its message if its envelope is known.
 * - A cancelled operation has no message.
 * - A completion without an open start of its own kind starts and ends an operation by itself.
 *
 * The tracker is inline, because loading and the search for waits run it on every MPI record. */
#ifndef TVIEW_INDEX_MPI_REQUEST_TRACKER_H
#define TVIEW_INDEX_MPI_REQUEST_TRACKER_H

#include "base/map.h"
#include "model/event.h"

enum tracked_kind {
    TRACKED_SEND,
    TRACKED_RECEIVE,
    TRACKED_PROBED, /* A receive that a matching probe began. */
    TRACKED_COLLECTIVE,
    TRACKED_KINDS
};

/* `start` returns this for an operation that the caller does not want to follow. */
#define UNTRACKED MAP_ABSENT

struct tracked {
    enum tracked_kind kind;
    uint64_t number; /* Chosen by the caller; below 2^61. */
};

enum outcome { OUTCOME_COMPLETED, OUTCOME_CANCELLED, OUTCOME_LOST, OUTCOME_NEVER_ENDED };

typedef void tracked_handler(void *context, struct tracked operation,
                             const struct message_event *record);

/* Each handler gets the record that caused the call. `envelope` and `post` may be NULL. */
struct request_handlers {
    /* Returns the new operation's number. */
    uint64_t (*start)(void *context, enum tracked_kind kind, const struct message_event *record);
    /* The record has the peer, communicator and tag. */
    tracked_handler *envelope;
    /* MPI_Mrecv or MPI_Imrecv begins to receive a probed message. */
    tracked_handler *post;
    void (*end)(void *context, struct tracked operation, enum outcome outcome,
                const struct message_event *record);
};

enum tracked_id { BY_REQUEST, BY_HANDLE, NO_ID };

/* A zeroed tracker is empty. */
struct request_tracker {
    struct map open[NO_ID]; /* From an id to the operation's number and kind. */
    bool has_stray_cancel;  /* A cancel has named no tracked operation. */
};

/* The kinds of record that read_message reads. */
#define POINT_TO_POINT_KINDS                                                                       \
    ((kind_bit(EVENT_PROBED_COMPLETE + 1) - kind_bit(EVENT_SEND)) | kind_bit(EVENT_SEND_COMPLETE))

static inline bool event_starts_request(enum event_kind kind) {
    return kind_bit(kind) & (kind_bit(EVENT_SEND_START) | kind_bit(EVENT_RECEIVE_POST) |
                             kind_bit(EVENT_PROBED_POST) | kind_bit(EVENT_COLLECTIVE_START));
}

static inline bool event_ends_request(enum event_kind kind) {
    return kind_bit(kind) & (kind_bit(EVENT_SEND_COMPLETE) | kind_bit(EVENT_RECEIVE_COMPLETE) |
                             kind_bit(EVENT_PROBED_COMPLETE) | kind_bit(EVENT_CANCEL) |
                             kind_bit(EVENT_COLLECTIVE_COMPLETE));
}

static inline struct tracked tracked_unpack(uint64_t packed) {
    return (struct tracked){packed % TRACKED_KINDS,
                            packed == MAP_ABSENT ? UNTRACKED : packed / TRACKED_KINDS};
}

/* The open operation that has a request id. Without one, the number is UNTRACKED. */
static inline struct tracked request_tracker_find(const struct request_tracker *tracker,
                                                  uint64_t request) {
    return tracked_unpack(map_get(&tracker->open[BY_REQUEST], request));
}

/* A record continues the operation that is open under its id `from`, or else starts one. It then
 * leaves that open under its id `to`, or else completes it. */
__attribute__((always_inline)) static inline void
tracker_step(struct request_tracker *tracker, const struct message_event *record,
             const struct request_handlers *handlers, void *context, enum tracked_kind kind,
             enum tracked_id from, tracked_handler *tell, enum tracked_id to) {
    uint64_t id = from == NO_ID ? 0 : from == BY_HANDLE ? record->handle : record->request;
    uint64_t open = from == NO_ID ? MAP_ABSENT : map_remove(&tracker->open[from], id);
    bool continues = open != MAP_ABSENT && open % TRACKED_KINDS == kind;
    if (UNLIKELY(open != MAP_ABSENT && !continues))
        map_add(&tracker->open[from], id, open);
    uint64_t number = continues ? open / TRACKED_KINDS : handlers->start(context, kind, record);
    if (tell && number != UNTRACKED)
        tell(context, (struct tracked){kind, number}, record);
    if (to == NO_ID) {
        if (number != UNTRACKED)
            handlers->end(context, (struct tracked){kind, number}, OUTCOME_COMPLETED, record);
        return;
    }
    id = to == BY_HANDLE ? record->handle : record->request;
    open = number == UNTRACKED ? map_remove(&tracker->open[to], id)
                               : map_put(&tracker->open[to], id, number * TRACKED_KINDS + kind);
    if (UNLIKELY(open != MAP_ABSENT))
        handlers->end(context, tracked_unpack(open), OUTCOME_LOST, record);
}

/* Takes a process's records in time order, and ignores those of other kinds. Of a collective's it
 * reads only `kind` and `request`. INLINE_CALLS on the caller's caller inlines static handlers. */
__attribute__((always_inline)) static inline void
request_tracker_add(struct request_tracker *tracker, const struct message_event *record,
                    const struct request_handlers *handlers, void *context) {
#define STEP(event_kind, ...)                                                                      \
    case event_kind:                                                                               \
        tracker_step(tracker, record, handlers, context, __VA_ARGS__);                             \
        break
    switch (record->kind) {
        STEP(EVENT_SEND, TRACKED_SEND, NO_ID, handlers->envelope, NO_ID);
        STEP(EVENT_SEND_START, TRACKED_SEND, NO_ID, handlers->envelope, BY_REQUEST);
        STEP(EVENT_SEND_COMPLETE, TRACKED_SEND, BY_REQUEST, NULL, NO_ID);
        STEP(EVENT_RECEIVE, TRACKED_RECEIVE, NO_ID, handlers->envelope, NO_ID);
        STEP(EVENT_RECEIVE_POST, TRACKED_RECEIVE, NO_ID, NULL, BY_REQUEST);
        STEP(EVENT_RECEIVE_COMPLETE, TRACKED_RECEIVE, BY_REQUEST, handlers->envelope, NO_ID);
        STEP(EVENT_PROBED_RECEIVE, TRACKED_PROBED, BY_HANDLE, handlers->post, NO_ID);
        STEP(EVENT_PROBED_POST, TRACKED_PROBED, BY_HANDLE, handlers->post, BY_REQUEST);
        STEP(EVENT_PROBED_COMPLETE, TRACKED_PROBED, BY_REQUEST, NULL, NO_ID);
        STEP(EVENT_COLLECTIVE_START, TRACKED_COLLECTIVE, NO_ID, NULL, BY_REQUEST);
        STEP(EVENT_COLLECTIVE_COMPLETE, TRACKED_COLLECTIVE, BY_REQUEST, handlers->envelope, NO_ID);
#undef STEP
    case EVENT_PROBE:
        if (record->handle != NO_HANDLE)
            tracker_step(tracker, record, handlers, context, TRACKED_PROBED, NO_ID,
                         handlers->envelope, BY_HANDLE);
        break;
    case EVENT_CANCEL: {
        uint64_t open = map_remove(&tracker->open[BY_REQUEST], record->request);
        tracker->has_stray_cancel |= open == MAP_ABSENT;
        if (open != MAP_ABSENT)
            handlers->end(context, tracked_unpack(open), OUTCOME_CANCELLED, record);
        break;
    }
    default:
        break;
    }
}

/* Ends the open operations as OUTCOME_NEVER_ENDED, in no order, with a record that has only their
 * request id and a time after all others. */
void request_tracker_end_all(const struct request_tracker *tracker,
                             const struct request_handlers *handlers, void *context);
/* Forgets the open operations, and calls no handler. */
void request_tracker_free(struct request_tracker *tracker);

#endif
