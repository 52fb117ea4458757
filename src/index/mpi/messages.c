#include "index/mpi/messages.h"

#include "base/search.h"
#include "base/varint.h"

enum { LARGEST_MESSAGE = NUMBERS_PER_MESSAGE * VARINT_MAX_SIZE };
/* A node keeps its traffic if there is at most one peer for this many messages, or few at all. */
enum { MESSAGES_PER_PEER = 32, FREE_PEERS = 4 };

void message_list_free(struct message_list *list) {
    if (list->bytes.capacity == 0)
        return; /* It is empty, or lies in an index file. */
    array_free(&list->times);
    array_free(&list->bytes);
    array_free(&list->traffic);
    for (size_t level = 0; level < COUNT_OF(list->levels); level++)
        array_free(&list->levels[level]);
}

/* Only the nodes hold absolute times. */
void message_list_shift(struct message_list *list, int64_t shift) {
    for (size_t level = 0; level < COUNT_OF(list->levels); level++) {
        array_each(node, &list->levels[level]) {
            node->sent = range_shifted(node->sent, shift);
            node->touched = range_shifted(node->touched, shift);
        }
    }
}

void traffic_add(struct traffic_sums *sums, const struct traffic *more) {
    uint32_t index = map_index(&sums->by_rank, more->rank);
    if (index == NONE) {
        map_put(&sums->by_rank, more->rank, sums->peers.count);
        array_push(&sums->peers, *more);
    } else {
        traffic_merge(&sums->peers.items[index], more);
    }
}

static void traffic_clear(struct traffic_sums *sums) {
    array_each(peer, &sums->peers)
        map_remove(&sums->by_rank, peer->rank);
    sums->peers.count = 0;
}

void traffic_free(struct traffic_sums *sums) {
    array_free(&sums->peers);
    map_free(&sums->by_rank);
}

static unsigned bits_below(uint32_t level) {
    return MESSAGE_BLOCK_BITS + level * FAN_OUT_BITS;
}

static void widen(struct message_node *node, const struct message_node *more) {
    node->sent.end = more->sent.end;
    node->touched.begin = SMALLER(node->touched.begin, more->touched.begin);
    node->touched.end = LARGER(node->touched.end, more->touched.end);
    node->lowest_receiver = SMALLER(node->lowest_receiver, more->lowest_receiver);
    node->highest_receiver = LARGER(node->highest_receiver, more->highest_receiver);
}

/* Makes a node of the children that no node of this level covers yet. */
static void close_node(struct message_writer *writer, uint32_t level) {
    struct message_list *list = writer->list;
    const message_level *children = &list->levels[level - 1];
    size_t index = list->levels[level].count;
    struct message_node node = children->items[index * FAN_OUT];
    for (size_t child = index * FAN_OUT + 1; child < children->count; child++)
        widen(&node, &children->items[child]);

    struct traffic_sums *sums = &writer->open_traffic[level - 1];
    uint64_t messages = list->count - ((uint64_t)index << bits_below(level));
    bool keep = sums->peers.count <= FREE_PEERS + messages / MESSAGES_PER_PEER;
    node.offset = list->traffic.count;
    node.traffic_count = keep ? (uint32_t)sums->peers.count : 0;
    array_each(peer, &sums->peers) {
        if (keep)
            array_push(&list->traffic, *peer);
        traffic_add(&writer->open_traffic[level], peer);
    }
    traffic_clear(sums);
    array_push(&list->levels[level], node);
}

NEVER_INLINE static void start_block(struct message_writer *writer, struct message_node first) {
    struct message_list *list = writer->list;
    for (uint32_t level = 1; level < TREE_MAX_HEIGHT && list->count > 0 &&
                             list->count % ((uint64_t)1 << bits_below(level)) == 0;
         level++)
        close_node(writer, level);
    /* Room for the whole block, so that adding a message need not check. */
    array_reserve(&list->times, list->times.count + MESSAGE_BLOCK * VARINT_MAX_SIZE);
    array_reserve(&list->bytes, list->bytes.count + MESSAGE_BLOCK * LARGEST_MESSAGE);
    first.times_offset = list->times.count;
    first.offset = list->bytes.count;
    array_push(&list->levels[0], first);
    writer->last_sent = first.sent.begin;
}

INLINE_CALLS void message_writer_add(struct message_writer *writer, const struct message *message,
                                     uint32_t receiving_rank) {
    struct message_list *list = writer->list;
    struct message_node alone = {
        .sent = {message->sent, message->sent + 1},
        .touched = message_flight(message),
        .lowest_receiver = message->receiver,
        .highest_receiver = message->receiver,
    };
    if (list->count % MESSAGE_BLOCK == 0)
        start_block(writer, alone);
    else
        widen(array_last(&list->levels[0]), &alone);

    uint8_t *out =
        varint_put(list->times.items + list->times.count, message->sent - writer->last_sent);
    list->times.count = (size_t)(out - list->times.items);
    out = list->bytes.items + list->bytes.count;
    out = varint_put(out, zigzag(message->received - message->sent));
    out = varint_put(out, zigzag((uint64_t)message->receiver - list->lane) << 1 | message->matched);
    out = varint_put(out, message->communicator);
    out = varint_put(out, message->tag);
    out = varint_put(out, message->bytes);
    list->bytes.count = (size_t)(out - list->bytes.items);
    list->count++;
    list->matched += message->matched;
    writer->last_sent = message->sent;
    struct traffic traffic = traffic_of(message, receiving_rank);
    traffic_add(&writer->open_traffic[0], &traffic);
}

void message_writer_finish(struct message_writer *writer) {
    struct message_list *list = writer->list;
    if (list->count == 0) {
        message_list_free(list);
        return;
    }
    do {
        close_node(writer, ++list->height);
    } while (list->levels[list->height].count > 1);
    array_trim(&list->times);
    array_trim(&list->bytes);
    array_trim(&list->traffic);
    for (uint32_t level = 0; level <= list->height; level++) {
        array_trim(&list->levels[level]);
        traffic_free(&writer->open_traffic[level]);
    }
}

static uint32_t held_below(uint64_t value, uint32_t limit) {
    return SMALLER((uint32_t)value, limit - 1);
}

bool message_read(struct message_reader *reader, struct message *message) {
    const struct message_list *list = reader->list;
    if (reader->next >= list->count)
        return false;
    if (reader->next % MESSAGE_BLOCK == 0 || !reader->bytes) {
        const struct message_node *block = &list->levels[0].items[reader->next / MESSAGE_BLOCK];
        reader->times = list->times.items + block->times_offset;
        reader->bytes = list->bytes.items + block->offset;
        reader->last_sent = block->sent.begin;
    }
    const uint8_t *in = reader->bytes;
    message->sent = reader->last_sent += varint_take(&reader->times);
    message->received = message->sent + unzigzag(varint_take(&in));
    uint64_t receiver = varint_take(&in);
    message->matched = receiver & 1;
    message->sender = list->lane;
    message->receiver = held_below(list->lane + unzigzag(receiver >> 1), list->lane_limit);
    message->communicator = held_below(varint_take(&in), list->communicator_limit);
    message->tag = (uint32_t)varint_take(&in);
    message->bytes = varint_take(&in);
    reader->bytes = in;
    reader->next++;
    return true;
}

INLINE_CALLS struct message_list messages_rewritten(const struct message_list *list,
                                                    const struct definitions *definitions,
                                                    message_rewriter *rewrite, void *context) {
    struct message_list result = {.lane = list->lane};
    struct message_writer writer = {.list = &result};
    struct message_reader reader = {.list = list};
    for (struct message message; message_read(&reader, &message);)
        if (rewrite(context, &message))
            message_writer_add(&writer, &message, rank_of(definitions, message.receiver));
    message_writer_finish(&writer);
    return result;
}

struct message_reader message_reader_at(const struct message_list *list, ticks time) {
    size_t block = count_while(i, list->levels[0].count, list->levels[0].items[i].sent.end <= time);
    struct message_reader reader = {.list = list, .next = (uint64_t)block * MESSAGE_BLOCK};
    struct message message;
    for (struct message_reader ahead = reader;
         message_read(&ahead, &message) && message.sent < time;)
        reader = ahead;
    return reader;
}

INLINE_CALLS size_t messages_unpack(const struct message_list *list,
                                    const struct message_subtree *block,
                                    struct message out[MESSAGE_BLOCK]) {
    struct message_reader reader = {.list = list, .next = block->first};
    size_t count = 0;
    while (count < block->count && message_read(&reader, &out[count]))
        count++;
    return count;
}

size_t messages_unpack_times(const struct message_list *list, const struct message_subtree *block,
                             ticks out[MESSAGE_BLOCK]) {
    const uint8_t *in = list->times.items + block->node->times_offset;
    ticks time = block->node->sent.begin;
    for (size_t i = 0; i < block->count; i++)
        out[i] = time += varint_take(&in);
    return block->count;
}

static bool visit_children(const struct message_list *list, uint32_t level, size_t parent,
                           message_visitor *visit, void *context) {
    size_t end = SMALLER((parent + 1) * FAN_OUT, list->levels[level].count);
    for (size_t index = parent * FAN_OUT; index < end; index++) {
        const struct message_node *node = &list->levels[level].items[index];
        uint64_t first = (uint64_t)index << bits_below(level);
        struct message_subtree subtree = {
            .node = node,
            .is_block = level == 0,
            .first = first,
            .count = SMALLER((uint64_t)1 << bits_below(level), list->count - first),
            .traffic = node->traffic_count ? list->traffic.items + node->offset : NULL,
        };
        enum visit next = visit(context, &subtree);
        if (next == VISIT_STOP)
            return false;
        if (next == VISIT_DESCEND && level > 0 &&
            !visit_children(list, level - 1, index, visit, context))
            return false;
    }
    return true;
}

bool messages_visit(const struct message_list *list, message_visitor *visit, void *context) {
    return visit_children(list, list->height, 0, visit, context);
}
