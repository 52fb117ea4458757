#include "index/mpi/message_matching.h"

#include "base/varint.h"

struct receive {
    ticks time;
    uint32_t lane;
    uint32_t next; /* In its queue, or in the list of free entries. */
};

/* Receives are read only as far as the sends ask for them. Those passed over wait in a queue per
 * channel, which is short in most programs. */
struct peer {
    struct receive_run run;
    ticks last_time;
    struct map queues; /* Communicator and tag, to first and last entry. */
};

struct matcher {
    const struct definitions *definitions;
    ARRAY(struct peer) peers;
    struct map peer_by_rank;
    ARRAY(struct receive) waiting;
    uint32_t first_free;
    anomaly_list *anomalies;
};

/* Returns the receive's channel. */
static uint64_t read_receive(const struct matcher *matcher, struct peer *peer,
                             struct receive *receive) {
    const uint8_t *in = peer->run.bytes;
    receive->time = peer->last_time += unzigzag(varint_take(&in));
    receive->lane = matcher->definitions->ranks.items[peer->run.receiver].first_lane +
                    (uint32_t)varint_take(&in);
    receive->next = NONE;
    uint32_t communicator = (uint32_t)varint_take(&in);
    uint32_t tag = (uint32_t)varint_take(&in);
    peer->run.bytes += in - peer->run.bytes;
    peer->run.count--;
    return map_pair(communicator, tag);
}

static void enqueue(struct matcher *matcher, struct peer *peer, uint64_t channel,
                    struct receive receive) {
    uint32_t entry = matcher->first_free;
    if (entry == NONE) {
        entry = (uint32_t)matcher->waiting.count;
        array_push(&matcher->waiting, receive);
    } else {
        matcher->first_free = matcher->waiting.items[entry].next;
        matcher->waiting.items[entry] = receive;
    }
    uint64_t queue = map_get(&peer->queues, channel);
    if (queue != MAP_ABSENT)
        matcher->waiting.items[(uint32_t)queue].next = entry;
    map_put(&peer->queues, channel,
            map_pair(queue == MAP_ABSENT ? entry : (uint32_t)(queue >> 32), entry));
}

static bool dequeue(struct matcher *matcher, struct peer *peer, uint64_t channel,
                    struct receive *receive) {
    uint64_t queue = map_get(&peer->queues, channel);
    if (queue == MAP_ABSENT)
        return false;
    uint32_t entry = (uint32_t)(queue >> 32);
    *receive = matcher->waiting.items[entry];
    if (receive->next == NONE)
        map_remove(&peer->queues, channel);
    else
        map_put(&peer->queues, channel, map_pair(receive->next, (uint32_t)queue));
    matcher->waiting.items[entry].next = matcher->first_free;
    matcher->first_free = entry;
    return true;
}

static bool find_receive(struct matcher *matcher, uint32_t receiver, uint64_t channel,
                         struct receive *receive) {
    uint32_t index = map_index(&matcher->peer_by_rank, receiver);
    if (index >= matcher->peers.count)
        return false;
    struct peer *peer = &matcher->peers.items[index];
    if (dequeue(matcher, peer, channel, receive))
        return true;
    while (peer->run.count > 0) {
        uint64_t found = read_receive(matcher, peer, receive);
        if (found == channel)
            return true;
        enqueue(matcher, peer, found, *receive);
    }
    return false;
}

static void match_send(struct matcher *matcher, struct message *message, uint32_t receiver) {
    struct receive receive;
    message->matched =
        find_receive(matcher, receiver, map_pair(message->communicator, message->tag), &receive);
    message->received = message->matched ? receive.time : message->sent;
    message->receiver =
        message->matched ? receive.lane : matcher->definitions->ranks.items[receiver].first_lane;
    if (!message->matched)
        anomaly_note(matcher->anomalies, ANOMALY_UNMATCHED_SEND, message->sender, message->sent);
    else if (message->received < message->sent)
        anomaly_note(matcher->anomalies, ANOMALY_RECEIVE_BEFORE_SEND, message->sender,
                     message->sent);
}

INLINE_CALLS static void match_sends(struct matcher *matcher, const struct match_queue *queue,
                                     uint32_t first_lane, struct message_writer *writers) {
    const uint8_t *in = queue->sends.items;
    size_t cancelled = 0;
    struct message message = {0};
    for (uint64_t send = 0; send < queue->send_count; send++) {
        message.sent += varint_take(&in);
        uint32_t lane = (uint32_t)varint_take(&in);
        uint32_t receiver = (uint32_t)varint_take(&in);
        message.sender = first_lane + lane;
        message.communicator = (uint32_t)varint_take(&in);
        message.tag = (uint32_t)varint_take(&in);
        message.bytes = varint_take(&in);
        if (cancelled < queue->cancelled_sends.count &&
            queue->cancelled_sends.items[cancelled] == send) {
            cancelled++;
            continue;
        }
        match_send(matcher, &message, receiver);
        message_writer_add(&writers[lane], &message, receiver);
    }
}

NEVER_INLINE static void count_leftovers(struct matcher *matcher, struct peer *peer) {
    struct receive receive;
    for (size_t slot = 0; slot < peer->queues.capacity; slot++) {
        uint64_t queue = peer->queues.slots[slot].value_plus_one - 1;
        for (uint32_t entry = (uint32_t)(queue >> 32); entry != NONE; entry = receive.next) {
            receive = matcher->waiting.items[entry];
            anomaly_note(matcher->anomalies, ANOMALY_UNMATCHED_RECEIVE, receive.lane, receive.time);
        }
    }
    while (peer->run.count > 0) {
        read_receive(matcher, peer, &receive);
        anomaly_note(matcher->anomalies, ANOMALY_UNMATCHED_RECEIVE, receive.lane, receive.time);
    }
}

void match_rank(struct index *index, uint32_t rank, const struct match_queue *queue,
                const struct receive_run *runs, size_t run_count, anomaly_list *anomalies) {
    struct matcher matcher = {
        .definitions = index->definitions, .first_free = NONE, .anomalies = anomalies};
    for (size_t i = 0; i < run_count; i++) {
        map_put(&matcher.peer_by_rank, runs[i].receiver, i);
        array_push(&matcher.peers, (struct peer){.run = runs[i]});
    }
    const struct rank *sender = &index->definitions->ranks.items[rank];
    struct message_writer *writers = memory_new(sender->lane_count, sizeof *writers);
    for (uint32_t i = 0; i < sender->lane_count; i++)
        writers[i].list = &index->lanes[sender->first_lane + i].messages;

    /* Usually the main thread sent them all. Room that is never touched costs nothing; growing
     * copies. */
    if (queue->send_count > 0) {
        array_reserve(&writers[0].list->bytes, queue->sends.count + queue->sends.count / 4);
        array_reserve(&writers[0].list->times, queue->sends.count / 2);
    }
    match_sends(&matcher, queue, sender->first_lane, writers);

    for (uint32_t i = 0; i < sender->lane_count; i++)
        message_writer_finish(&writers[i]);
    array_each(peer, &matcher.peers) {
        count_leftovers(&matcher, peer);
        map_free(&peer->queues);
    }
    free(writers);
    array_free(&matcher.peers);
    array_free(&matcher.waiting);
    map_free(&matcher.peer_by_rank);
}
