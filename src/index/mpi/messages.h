/* The messages that one lane sent, in order, packed in blocks under an implicit tree. */
#ifndef TVIEW_INDEX_MPI_MESSAGES_H
#define TVIEW_INDEX_MPI_MESSAGES_H

#include "base/array.h"
#include "base/map.h"
#include "index/tree/tree.h"
#include "model/event.h"

enum { MESSAGE_BLOCK_BITS = 6, MESSAGE_BLOCK = 1 << MESSAGE_BLOCK_BITS, NUMBERS_PER_MESSAGE = 5 };

/* What was sent to one rank. */
struct traffic {
    uint128 bytes;
    /* `time` and `timed_bytes` count only messages that were received after they were sent. */
    uint128 time;
    uint128 timed_bytes;
    uint64_t count;
    uint32_t rank;
    uint32_t unused;
};

static inline struct traffic traffic_of(const struct message *message, uint32_t receiving_rank) {
    bool timed = message->received > message->sent;
    return (struct traffic){message->bytes,
                            timed ? message->received - message->sent : 0,
                            timed ? message->bytes : 0,
                            1,
                            receiving_rank,
                            0};
}

static inline void traffic_merge(struct traffic *sum, const struct traffic *more) {
    sum->count += more->count;
    sum->bytes += more->bytes;
    sum->time += more->time;
    sum->timed_bytes += more->timed_bytes;
}

/* A block, on level 0, or a node over FAN_OUT of the level below. */
struct message_node {
    struct range sent;    /* Holds the time of every send. */
    struct range touched; /* Holds the times of both ends. */
    uint32_t lowest_receiver;
    uint32_t highest_receiver;
    uint64_t offset;        /* A block's bytes, or a node's traffic. */
    uint64_t times_offset;  /* Only used in a block. */
    uint32_t traffic_count; /* 0 in blocks, and where the peers are too many to be worth it. */
    uint32_t unused;
};

typedef ARRAY(struct message_node) message_level;

struct message_list {
    uint32_t lane;
    uint32_t height;
    uint64_t count;
    uint64_t matched;
    byte_array times; /* Send times, kept apart for the density strip. */
    byte_array bytes;
    message_level levels[TREE_MAX_HEIGHT + 1];
    ARRAY(struct traffic) traffic;
    /* Unless 0, these bound the receivers and communicators that are read from an index file. */
    uint32_t lane_limit;
    uint32_t communicator_limit;
};

void message_list_free(struct message_list *list);
/* Shifts the send and receive times of all messages. */
void message_list_shift(struct message_list *list, int64_t shift);

/* Sums of traffic by rank. A zeroed one is empty. */
struct traffic_sums {
    ARRAY(struct traffic) peers;
    struct map by_rank;
};

void traffic_add(struct traffic_sums *sums, const struct traffic *more);
void traffic_free(struct traffic_sums *sums);

/* Start zeroed, and set `list`, whose lane must be set. */
struct message_writer {
    struct message_list *list;
    ticks last_sent;
    struct traffic_sums open_traffic[TREE_MAX_HEIGHT + 1];
};

void message_writer_add(struct message_writer *writer, const struct message *message,
                        uint32_t receiving_rank);
void message_writer_finish(struct message_writer *writer);

/* May change a message, but not the order of the sends. Returns whether to keep it. */
typedef bool message_rewriter(void *context, struct message *message);

/* Returns a new list of the messages that `rewrite` keeps. */
struct message_list messages_rewritten(const struct message_list *list,
                                       const struct definitions *definitions,
                                       message_rewriter *rewrite, void *context);

/* Reads messages one after another. */
struct message_reader {
    const struct message_list *list;
    uint64_t next; /* The position of the message that comes next. */
    const uint8_t *times;
    const uint8_t *bytes;
    ticks last_sent;
};

/* Starts at the first message sent at or after `time`. */
struct message_reader message_reader_at(const struct message_list *list, ticks time);
bool message_read(struct message_reader *reader, struct message *message);

struct message_subtree {
    const struct message_node *node;
    bool is_block;
    uint64_t first;
    uint64_t count;
    const struct traffic *traffic; /* node->traffic_count of them. */
};

typedef enum visit message_visitor(void *context, const struct message_subtree *subtree);

/* Visits the subtrees from the root down, in order. Returns false if the visitor stopped. */
bool messages_visit(const struct message_list *list, message_visitor *visit, void *context);
/* Both return how many messages the block has. */
size_t messages_unpack_times(const struct message_list *list, const struct message_subtree *block,
                             ticks out[MESSAGE_BLOCK]);
size_t messages_unpack(const struct message_list *list, const struct message_subtree *block,
                       struct message out[MESSAGE_BLOCK]);

#endif
