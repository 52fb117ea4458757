/* Pairs the sends from one rank to another with their receives. By MPI's ordering rule, the k-th
 * send on a channel, which is a communicator and a tag, goes to the k-th receive posted on it.
 *
 * Receives are read only as far as the sends ask for them. Those that are passed over wait in a
 * queue per channel, which is short in most programs. The matcher is inline, because loading and
 * the search for waits run it on every send. */
#ifndef TVIEW_INDEX_MPI_MATCHER_H
#define TVIEW_INDEX_MPI_MATCHER_H

#include "base/array.h"
#include "base/map.h"

struct posted_receive {
    uint64_t value; /* The caller chooses `value` and `lane`. */
    uint32_t lane;
    uint32_t next; /* In its queue, or in the list of free entries. */
};

/* Gives the next receive in posting order and its channel, or returns false at the end. */
typedef bool receive_reader(void *context, uint64_t *channel, struct posted_receive *receive);

/* One matcher serves all ranks that a rank sends to, with a map of queues for each of them. Such a
 * map leads from a channel to its first and last waiting receive. Both are empty when zeroed. */
struct matcher {
    ARRAY(struct posted_receive) waiting;
    uint32_t free_count;
    uint32_t first_free;
};

static inline void matcher_enqueue(struct matcher *matcher, struct map *queues, uint64_t channel,
                                   struct posted_receive receive) {
    uint32_t entry = matcher->first_free;
    receive.next = NONE;
    if (matcher->free_count == 0) {
        entry = (uint32_t)matcher->waiting.count;
        array_push(&matcher->waiting, receive);
    } else {
        matcher->free_count--;
        matcher->first_free = matcher->waiting.items[entry].next;
        matcher->waiting.items[entry] = receive;
    }
    uint64_t queue = map_put(queues, channel, map_pair(entry, entry));
    if (queue != MAP_ABSENT) {
        matcher->waiting.items[(uint32_t)queue].next = entry;
        map_put(queues, channel, map_pair((uint32_t)(queue >> 32), entry));
    }
}

static inline bool matcher_dequeue(struct matcher *matcher, struct map *queues, uint64_t channel,
                                   struct posted_receive *receive) {
    uint64_t queue = map_remove(queues, channel);
    if (queue == MAP_ABSENT)
        return false;
    uint32_t entry = (uint32_t)(queue >> 32);
    *receive = matcher->waiting.items[entry];
    if (receive->next != NONE)
        map_put(queues, channel, map_pair(receive->next, (uint32_t)queue));
    matcher->waiting.items[entry].next = matcher->first_free;
    matcher->first_free = entry;
    matcher->free_count++;
    return true;
}

/* Takes the sends to a rank in order, and finds each one's receive. Returns false without one. */
__attribute__((always_inline)) static inline bool matcher_find(struct matcher *matcher,
                                                               struct map *queues, uint64_t channel,
                                                               receive_reader *read, void *context,
                                                               struct posted_receive *receive) {
    if (matcher_dequeue(matcher, queues, channel, receive))
        return true;
    for (uint64_t found = 0; read(context, &found, receive);) {
        if (LIKELY(found == channel))
            return true;
        matcher_enqueue(matcher, queues, found, *receive);
    }
    return false;
}

#endif
