/* A process's sends and receives, put in the order in which MPI matches them, and packed.
 * They are kept only until match_rank has paired them. */
#ifndef TVIEW_INDEX_MPI_MATCH_QUEUE_H
#define TVIEW_INDEX_MPI_MATCH_QUEUE_H

#include "base/map.h"
#include "model/anomaly.h"
#include "model/definitions.h"
#include "model/event.h"

/* The receives from one rank, in posting order. Each is packed as: the time since the previous one
 * (zigzag encoded), lane within the rank, communicator, tag. */
struct receive_run {
    uint32_t sender;
    uint32_t receiver;
    uint64_t count;
    uint8_t *bytes;
    size_t size;
};

struct match_queue {
    /* Each send is packed as: the time since the one before, lane within the rank, receiving rank,
     * communicator, tag, size. */
    byte_array sends;
    uint64_t send_count;
    bool needs_send_requests;
    ARRAY(uint64_t) cancelled_sends; /* Their positions, ascending. */
    ARRAY(struct receive_run) runs;
    uint8_t *run_bytes;
    anomaly_list anomalies;
};

void match_queue_free(struct match_queue *queue);

/* Turns one process's message events, given in time order, into its queue. */
struct queue_builder;

/* Only a cancel needs the requests of sends, and few programs cancel a send. If a queue that was
 * built without `tracks_sends` has `needs_send_requests`, it must be built again with it. */
struct queue_builder *queue_builder_new(const struct definitions *definitions, uint32_t rank,
                                        bool tracks_sends);
void queue_builder_add(struct queue_builder *builder, const struct message_event *events,
                       size_t count);
/* Frees the builder. */
struct match_queue queue_builder_finish(struct queue_builder *builder);

#endif
