/* Events, as far as the index needs to tell them apart. */
#ifndef TVIEW_MODEL_EVENT_H
#define TVIEW_MODEL_EVENT_H

#include "model/time.h"

enum event_kind {
    EVENT_ENTER,
    EVENT_LEAVE,
    /* These may change the call stack too. */
    EVENT_CONTEXT_ENTER, /* Or a sample: both give the whole stack. */
    EVENT_CONTEXT_LEAVE,
    EVENT_TRANSFER_BEGIN,
    EVENT_TRANSFER_END,
    EVENT_TASK_SWITCH,
    EVENT_TASK_COMPLETE,
    /* Point-to-point messages: see struct message_event. */
    EVENT_SEND,
    EVENT_SEND_START,

    EVENT_RECEIVE,
    EVENT_RECEIVE_POST,
    EVENT_RECEIVE_COMPLETE,
    EVENT_CANCEL,
    EVENT_PROBE,
    EVENT_PROBED_RECEIVE,
    EVENT_PROBED_POST,
    EVENT_PROBED_COMPLETE,

    EVENT_COLLECTIVE_END,
    EVENT_SEND_COMPLETE,    /* Not among the messages: only a later cancel needs it. */
    EVENT_COLLECTIVE_START, /* The start and end of a non-blocking collective. */
    EVENT_COLLECTIVE_COMPLETE,
    EVENT_COUNTER,
    EVENT_IO,
    EVENT_ATOMIC, /* A one-sided atomic operation. */
    EVENT_TASK_CREATE,
    EVENT_TEAM,   /* A fork or a join, or a thread's begin or end in a team. */
    EVENT_THREAD, /* Create, begin, wait or end. */
    EVENT_LOCK,
    EVENT_TRACER_OVERHEAD, /* A buffer flush, or measurement turned on or off. */
    EVENT_OTHER
};

typedef uint32_t kind_mask;
_Static_assert(EVENT_OTHER < 8 * sizeof(kind_mask), "each kind needs a bit");

#define kind_bit(kind) ((kind_mask)1 << (kind))

static inline bool event_moves_stack(enum event_kind kind) {
    return kind <= EVENT_TASK_COMPLETE;
}

static inline bool event_switches_task(enum event_kind kind) {
    return kind == EVENT_TASK_SWITCH || kind == EVENT_TASK_COMPLETE;
}

static inline bool event_is_message(enum event_kind kind) {
    return kind >= EVENT_SEND && kind <= EVENT_PROBED_COMPLETE;
}

struct event {
    ticks time;
    uint32_t region;     /* Set in an enter or a leave. */
    uint32_t record;     /* Where the decoder finds the other fields, */
    uint32_t attributes; /* and the attributes; 0 without any. */
    uint8_t kind;
};

/* The fields of a point-to-point event. Each kind fills in those it has. */
struct message_event {
    enum event_kind kind;
    ticks time;
    uint32_t lane;
    uint32_t peer;  /* A lane of the other process, or NONE if that is unknown. */
    bool null_peer; /* MPI_PROC_NULL: there is no message. */
    uint32_t communicator;
    uint32_t tag;
    uint64_t bytes;
    uint64_t request;
    uint64_t handle; /* A message that a probe claimed; NO_HANDLE if it only looked. */
};

#define NO_HANDLE UINT64_MAX

struct collective_event {
    const char *operation;
    uint32_t communicator;
    uint32_t root; /* A lane, or NONE. */
    uint64_t bytes_sent;
    uint64_t bytes_received;
};

/* A send, with its receive if the trace has one. */
struct message {
    ticks sent;
    ticks received; /* Equal to `sent` when unmatched. Before it, if clocks disagree. */
    uint64_t bytes;
    uint32_t sender;   /* A lane. */
    uint32_t receiver; /* A lane; when unmatched, the first of the receiving rank. */
    uint32_t communicator;
    uint32_t tag;
    bool matched;
};

/* The range that holds the times of both ends, whichever comes first. */
static inline struct range message_flight(const struct message *message) {
    return (struct range){SMALLER(message->sent, message->received),
                          LARGER(message->sent, message->received) + 1};
}

#endif
