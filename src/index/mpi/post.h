/* A process's sends and receives, put in the order in which MPI matches them, and packed.
 * They are kept only until index/mpi/matcher.h has paired them. */
#ifndef TVIEW_INDEX_MPI_POST_H
#define TVIEW_INDEX_MPI_POST_H

#include "base/map.h"
#include "model/anomaly.h"
#include "model/definitions.h"
#include "model/event.h"

/* The receives from one rank, in posting order. Each is packed as: the folded difference to the one
 * before's time, lane within the rank, communicator, tag. */
struct receive_run {
    uint32_t sender;
    uint32_t receiver;
    uint64_t count;
    uint8_t *bytes;
    size_t size;
};

struct post {
    /* Each send is packed as: the time since the one before, lane within the rank, receiving rank,
     * communicator, tag, size. */
    byte_array sends;
    uint64_t send_count;
    bool has_cancels;
    ARRAY(uint64_t) cancelled_sends; /* Their positions, ascending. */
    ARRAY(struct receive_run) runs;
    uint8_t *run_bytes;
    anomaly_list anomalies;
};

void post_free(struct post *post);

/* Turns one process's message events, given in time order, into its post. */
struct sorter;

/* Only a cancel needs to know the request of each send, and few programs cancel. Without
 * `tracks_sends`, the post is good only if its `has_cancels` is false. */
struct sorter *sorter_new(const struct definitions *definitions, uint32_t rank, bool tracks_sends);
void sorter_add(struct sorter *sorter, const struct message_event *events, size_t count);
/* Frees the sorter. */
struct post sorter_finish(struct sorter *sorter);

#endif
