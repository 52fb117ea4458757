#include "analysis/hang/standstill_pending.h"

#include "analysis/hang/standstill_steps.h"
#include "otf2/events/call_hints.h"
#include "otf2/events/fields.h"

enum { BLOCKS_LOOKED_BACK = 4 };

struct reading {
    const struct definitions *definitions;
    const struct stand *stand;
    struct lane_pending found;
    struct map unreceived_sends; /* By send_key. */
    struct map by_request;
    uint32_t hinted_peer; /* Of the latest enter. */
    uint32_t own_hinted_peer;
    bool has_own_send;
    bool has_own_receive;
    struct habit source;
    struct habit tag;
};

static uint64_t send_key(ticks time, uint32_t receiver, uint32_t communicator, uint32_t tag) {
    const uint64_t identity[] = {time, receiver, map_pair(communicator, tag)};
    return hash_bytes(identity, sizeof identity, 0);
}

static void read_unreceived(struct reading *reading, const struct message_list *list, ticks from) {
    if (list->matched == list->count)
        return;
    const message_level *blocks = &list->levels[0];
    size_t first_block = blocks->count - SMALLER(blocks->count, BLOCKS_LOOKED_BACK);
    struct message_reader reader =
        message_reader_at(list, SMALLER(from, blocks->items[first_block].sent.begin));
    struct map by_receiver = {0};
    uint64_t seen = 0;
    for (struct message message; message_read(&reader, &message);) {
        if (message.matched)
            continue;
        seen++;
        struct unreceived latest = {rank_of(reading->definitions, message.receiver), message.tag,
                                    message.sent};
        map_put(&reading->unreceived_sends,
                send_key(message.sent, latest.receiver, message.communicator, message.tag), 0);
        if (map_add(&by_receiver, latest.receiver, reading->found.unreceived.count))
            array_push(&reading->found.unreceived, latest);
        else
            reading->found.unreceived.items[map_get(&by_receiver, latest.receiver)] = latest;
    }
    reading->found.has_older_unreceived = seen < list->count - list->matched;
    map_free(&by_receiver);
}

static struct pending pending_send(const struct reading *reading,
                                   const struct message_event *record) {
    if (record->peer == NONE)
        return (struct pending){record->null_peer ? PENDING_DELIVERED : PENDING_UNKNOWN, NONE,
                                false};
    uint32_t receiver = rank_of(reading->definitions, record->peer);
    uint64_t key = send_key(record->time, receiver, record->communicator, record->tag);
    bool is_received = map_get(&reading->unreceived_sends, key) == MAP_ABSENT;
    return (struct pending){is_received ? PENDING_DELIVERED : PENDING_SEND, receiver, false};
}

static void close_request(struct reading *reading, uint64_t request) {
    uint64_t known = map_remove(&reading->by_request, request);
    if (known < reading->found.operations.count)
        reading->found.operations.items[known].kind = PENDING_OVER;
}

static void open_request(struct reading *reading, uint64_t request, struct pending pending) {
    close_request(reading, request);
    pending.is_request = true;
    map_put(&reading->by_request, request, reading->found.operations.count);
    array_push(&reading->found.operations, pending);
}

static void follow_message(struct reading *reading, const struct message_event *record, bool is_own,
                           bool is_on_final_path) {
    switch (record->kind) {
    case EVENT_SEND:
        reading->has_own_send |= is_own;
        if (is_own)
            array_push(&reading->found.operations, pending_send(reading, record));
        break;
    case EVENT_RECEIVE:
        reading->has_own_receive |= is_own;
        if (is_on_final_path)
            habit_note(&reading->tag, record->tag);
        if (is_on_final_path && record->peer != NONE)
            habit_note(&reading->source, rank_of(reading->definitions, record->peer));
        break;
    case EVENT_PROBE:
        reading->has_own_receive |= is_own;
        break;
    case EVENT_SEND_START:
        open_request(reading, record->request, pending_send(reading, record));
        break;
    case EVENT_RECEIVE_POST:
        open_request(reading, record->request,
                     (struct pending){.kind = PENDING_RECEIVE, .peer = reading->hinted_peer});
        break;
    case EVENT_PROBED_POST:
        open_request(reading, record->request,
                     (struct pending){.kind = PENDING_UNKNOWN, .peer = NONE});
        break;
    case EVENT_PROBED_RECEIVE:
        break;
    default:
        close_request(reading, record->request);
    }
}

static void follow_step(struct reading *reading, const struct decoded_leaf *decoded, size_t step) {
    const struct stand *stand = reading->stand;
    const struct batch *batch = &decoded->batch;
    const struct event *event = &batch->events[step];
    position here = position_of(decoded->leaf, step);
    struct message_event record = {0};
    if (event->kind == EVENT_ENTER || event->kind == EVENT_CONTEXT_ENTER) {
        reading->hinted_peer = read_call_hints(batch, event).peer;
        if (stand && here >= stand->call.enter && reading->hinted_peer != NONE)
            reading->own_hinted_peer = reading->hinted_peer;
    } else if (event_is_message(event->kind) || event->kind == EVENT_SEND_COMPLETE) {
        /* A cut that lacks the call puts its hints on the request. */
        if (event->kind == EVENT_RECEIVE_POST && read_call_hints(batch, event).peer != NONE)
            reading->hinted_peer = read_call_hints(batch, event).peer;
        if (read_message(batch, event, &record))
            follow_message(reading, &record, stand && here > stand->call.enter,
                           stand && decoded->steps[step].path == stand->path);
    } else if (event->kind == EVENT_COLLECTIVE_START || event->kind == EVENT_COLLECTIVE_COMPLETE) {
        if (!read_collective_request(batch, event, &(struct collective_event){0}, &record.request))
            return;
        close_request(reading, record.request);
        if (event->kind == EVENT_COLLECTIVE_START)
            open_request(reading, record.request,
                         (struct pending){.kind = PENDING_UNKNOWN, .peer = NONE});
    }
}

/* What the final call does without a record to show for it. */
static void add_own_operations(struct reading *reading) {
    enum blocking blocking = reading->stand->kind.blocking;
    bool sends = blocking == BLOCKS_SENDING || blocking == BLOCKS_EXCHANGING;
    bool receives = blocking == BLOCKS_RECEIVING || blocking == BLOCKS_EXCHANGING;
    bool waits = blocking_is_on_requests(blocking);
    if (sends && !reading->has_own_send)
        array_push(&reading->found.operations, (struct pending){PENDING_UNKNOWN, NONE, false});
    if ((receives && !reading->has_own_receive) || (waits && reading->own_hinted_peer != NONE))
        array_push(&reading->found.operations,
                   (struct pending){PENDING_RECEIVE, reading->own_hinted_peer, false});
}

struct lane_pending lane_pending_read(struct query *query, uint32_t lane,
                                      const struct stand *stand) {
    const struct tree *tree = index_tree(query->index, lane);
    struct reading reading = {.definitions = query->index->definitions,
                              .stand = stand,
                              .hinted_peer = NONE,
                              .own_hinted_peer = NONE};
    size_t first_leaf = first_leaf_looked_at(tree);
    if (tree->events > 0)
        read_unreceived(&reading, index_messages(query->index, lane),
                        tree->leaves.items[first_leaf].start);
    for (size_t leaf = first_leaf; leaf < tree_leaf_count(tree); leaf++) {
        const struct decoded_leaf *decoded = query_decode(query, lane, leaf);
        for (size_t step = 0; step < SMALLER(decoded->count, decoded->batch.count); step++)
            follow_step(&reading, decoded, step);
    }
    if (stand)
        add_own_operations(&reading);

    struct lane_pending found = reading.found;
    found.usual_source = habit_value(&reading.source);
    found.usual_tag = habit_value(&reading.tag);
    found.operations.count = 0;
    array_each(operation, &reading.found.operations)
        if (operation->kind != PENDING_OVER)
            found.operations.items[found.operations.count++] = *operation;
    array_trim(&found.operations);
    map_free(&reading.unreceived_sends);
    map_free(&reading.by_request);
    return found;
}

void lane_pending_free(struct lane_pending *pending) {
    array_free(&pending->operations);
    array_free(&pending->unreceived);
}
