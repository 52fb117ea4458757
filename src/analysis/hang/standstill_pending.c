#include "analysis/hang/standstill_pending.h"

#include "index/mpi/request_tracker.h"
#include "otf2/events/call_hints.h"
#include "otf2/events/fields.h"

enum { BLOCKS_LOOKED_BACK = 4 };

/* A record that starts or ends a request. */
struct request_record {
    struct message_event record;
    position step;
    uint32_t operation; /* Of a start, its place among its lane's operations. */
};

typedef ARRAY(struct request_record) request_records;

struct reading {
    const struct definitions *definitions;
    const struct stand *stand;
    struct lane_pending found;
    struct map unreceived_sends; /* By send_key. */
    request_records *requests;   /* Of all threads. */
    uint32_t hinted_peer;        /* Of the latest enter. */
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
    uint64_t seen = 0;
    for (struct message message; message_read(&reader, &message);) {
        if (message.matched)
            continue;
        seen++;
        struct unreceived latest = {rank_of(reading->definitions, message.receiver), message.tag,
                                    message.sent};
        map_put(&reading->unreceived_sends,
                send_key(message.sent, latest.receiver, message.communicator, message.tag), 0);
        *keyed_at(&reading->found.unreceived, latest.receiver, latest) = latest;
    }
    reading->found.has_older_unreceived = seen < list->count - list->matched;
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

static void note_request(struct reading *reading, const struct message_event *record,
                         position step) {
    array_push(reading->requests,
               (struct request_record){*record, step, (uint32_t)reading->found.operations.count});
    if (!event_starts_request(record->kind))
        return;
    struct pending pending = {.kind = PENDING_UNKNOWN, .peer = NONE};
    if (record->kind == EVENT_SEND_START)
        pending = pending_send(reading, record);
    else if (record->kind == EVENT_RECEIVE_POST)
        pending = (struct pending){.kind = PENDING_RECEIVE, .peer = reading->hinted_peer};
    pending.is_request = true;
    array_push(&reading->found.operations, pending);
}

static void follow_message(struct reading *reading, const struct message_event *record,
                           position step, bool shows_habit) {
    bool is_own = reading->stand && step > reading->stand->call.enter;
    switch (record->kind) {
    case EVENT_SEND:
        reading->has_own_send |= is_own;
        if (is_own)
            array_push(&reading->found.operations, pending_send(reading, record));
        break;
    case EVENT_RECEIVE:
        reading->has_own_receive |= is_own;
        if (shows_habit)
            habit_note(&reading->tag, record->tag);
        if (shows_habit && record->peer != NONE)
            habit_note(&reading->source, rank_of(reading->definitions, record->peer));
        break;
    case EVENT_PROBE:
        reading->has_own_receive |= is_own;
        break;
    default:
        note_request(reading, record, step);
    }
}

static void follow_step(struct reading *reading, const struct lane_event *found, bool shows_habit) {
    const struct stand *stand = reading->stand;
    const struct batch *batch = found->batch;
    const struct event *event = found->event;
    position here = found->step;
    struct message_event record = {.kind = event->kind, .time = event->time, .lane = found->lane};
    if (event->kind == EVENT_ENTER || event->kind == EVENT_CONTEXT_ENTER) {
        reading->hinted_peer = read_call_hints(batch, event).peer;
        if (stand && here >= stand->call.enter && reading->hinted_peer != NONE)
            reading->own_hinted_peer = reading->hinted_peer;
    } else if (kind_bit(event->kind) & POINT_TO_POINT_KINDS) {
        /* A cut that lacks the call puts its hints on the request. */
        if (event->kind == EVENT_RECEIVE_POST && read_call_hints(batch, event).peer != NONE)
            reading->hinted_peer = read_call_hints(batch, event).peer;
        if (read_message(batch, event, &record))
            follow_message(reading, &record, here, shows_habit);
    } else if (event->kind == EVENT_COLLECTIVE_START || event->kind == EVENT_COLLECTIVE_COMPLETE) {
        if (read_collective_request(batch, event, &(struct collective_event){0}, &record.request))
            note_request(reading, &record, here);
    }
}

/* Adds the operations of the final call that have no record yet. */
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

/* `stand` is the lane's if it waits, and else NULL. */
static struct lane_pending read_lane(struct query *query, uint32_t lane, const struct stand *stand,
                                     bool is_whole, request_records *requests) {
    const struct tree *tree = index_tree(query->index, lane);
    struct reading reading = {.definitions = query->index->definitions,
                              .stand = stand,
                              .requests = requests,
                              .hinted_peer = NONE,
                              .own_hinted_peer = NONE};
    size_t first_leaf = is_whole ? 0 : first_leaf_looked_at(tree);
    if (tree->events > 0)
        read_unreceived(&reading, index_messages(query->index, lane),
                        tree->leaves.items[first_leaf].start);
    kind_mask kinds = POINT_TO_POINT_KINDS | kind_bit(EVENT_ENTER) | kind_bit(EVENT_CONTEXT_ENTER) |
                      kind_bit(EVENT_COLLECTIVE_START) | kind_bit(EVENT_COLLECTIVE_COMPLETE);
    position habits_from = position_of(first_leaf_looked_at(tree), 0);
    struct event_iterator events =
        events_from_step(query, lane, kinds, position_of(first_leaf, 0), FORWARD);
    events_each(found, &events)
        follow_step(&reading, found,
                    stand && found->step >= habits_from &&
                        events_step(&events)->path == stand->path);
    if (stand)
        add_own_operations(&reading);

    reading.found.usual_source = habit_value(&reading.source);
    reading.found.usual_tag = habit_value(&reading.tag);
    map_free(&reading.unreceived_sends);
    return reading.found;
}

static int compare_by_time(const void *left, const void *right) {
    const struct request_record *a = left;
    const struct request_record *b = right;
    if (a->record.time != b->record.time)
        return COMPARE(a->record.time, b->record.time);
    return a->record.lane != b->record.lane ? COMPARE(a->record.lane, b->record.lane)
                                            : COMPARE(a->step, b->step);
}

static uint64_t start_request(void *by_lane, enum tracked_kind kind,
                              const struct message_event *record) {
    (void)by_lane, (void)kind;
    uint32_t operation = ((const struct request_record *)record)->operation;
    return event_starts_request(record->kind) ? map_pair(record->lane, operation) : UNTRACKED;
}

static void end_request(void *by_lane, struct tracked request, enum outcome outcome,
                        const struct message_event *record) {
    (void)outcome, (void)record;
    struct lane_pending *lane = (struct lane_pending *)by_lane + (request.number >> 32);
    lane->operations.items[(uint32_t)request.number].kind = PENDING_OVER;
}

static void drop_those_over(struct lane_pending *lane) {
    size_t kept = 0;
    array_each(operation, &lane->operations)
        if (operation->kind != PENDING_OVER)
            lane->operations.items[kept++] = *operation;
    lane->operations.count = kept;
    array_trim(&lane->operations);
}

void rank_pending_read(struct query *query, const struct standstill *standstill, uint32_t rank,
                       struct lane_pending *by_lane) {
    static const struct request_handlers handlers = {.start = start_request, .end = end_request};
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    const struct stand *next = standstill->stands.items + standstill->ranks[rank].first_stand;
    const struct stand *past = next + standstill->ranks[rank].stand_count;
    request_records requests = {0};
    rank_each_lane(lane, process) {
        const struct stand *own = next < past && next->lane == lane ? next++ : NULL;
        if (definitions->lanes.items[lane].kind == LANE_THREAD && !cancelled(query->cancel))
            by_lane[lane] = read_lane(query, lane, own && own->state == STAND_WAITING ? own : NULL,
                                      standstill->reads_whole_lanes, &requests);
    }
    if (process->lane_count > 1)
        array_sort(&requests, compare_by_time);
    struct request_tracker tracker = {0};
    array_each(request, &requests)
        request_tracker_add(&tracker, &request->record, &handlers, by_lane);
    rank_each_lane(lane, process)
        drop_those_over(&by_lane[lane]);
    request_tracker_free(&tracker);
    array_free(&requests);
}

void lane_pending_free(struct lane_pending *pending) {
    array_free(&pending->operations);
    keyed_free(&pending->unreceived);
}
