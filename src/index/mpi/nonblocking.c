#include "index/mpi/nonblocking.h"

#include "base/search.h"
#include "index/mpi/request_tracker.h"
#include "index/query/events.h"
#include "model/intervals.h"
#include "otf2/events/fields.h"

#define NONBLOCKING_KINDS (kind_bit(EVENT_COLLECTIVE_START) | kind_bit(EVENT_COLLECTIVE_COMPLETE))

struct reference {
    uint32_t thread; /* The lane that started it, counted within its rank. */
    uint32_t item;
};

typedef ARRAY(struct reference) reference_list;

struct lane_collectives {
    ARRAY(struct nonblocking) started;
    struct intervals intervals;
    reference_list completed;
    /* In a rank's first lane: all whose number is known, by communicator and then by start. */
    reference_list order;
};

struct pairing {
    const struct index *index;
    uint32_t first_lane;
    struct lane_collectives *lanes;
    struct request_tracker tracker;
    const struct lane_event *found; /* The record that is being tracked, */
    struct collective_event fields; /* and its fields. */
};

static struct nonblocking *item_of(const struct lane_collectives *lanes,
                                   struct reference reference) {
    return &lanes[reference.thread].started.items[reference.item];
}

/* Returns its place in the order, which is by start until settle_order. */
static uint64_t start_collective(void *context, enum tracked_kind kind,
                                 const struct message_event *record) {
    (void)kind;
    struct pairing *pairing = context;
    const struct lane_event *found = pairing->found;
    position start = record->kind == EVENT_COLLECTIVE_START ? found->step : NO_POSITION;
    uint32_t thread = found->lane - pairing->first_lane;
    struct lane_collectives *lane = &pairing->lanes[thread];
    struct range span = {found->event->time,
                         tree_range(index_tree(pairing->index, found->lane)).end};
    array_push(&pairing->lanes->order, (struct reference){thread, (uint32_t)lane->started.count});
    array_push(&lane->started, (struct nonblocking){span, start, NO_POSITION, NULL, NONE, NONE});
    return pairing->lanes->order.count - 1;
}

static void end_collective(void *context, struct tracked operation, enum outcome outcome,
                           const struct message_event *record) {
    if (outcome != OUTCOME_COMPLETED)
        return;
    struct pairing *pairing = context;
    struct reference reference = pairing->lanes->order.items[operation.number];
    struct nonblocking *collective = item_of(pairing->lanes, reference);
    collective->span.end = record->time;
    collective->completion = pairing->found->step;
    collective->operation = pairing->fields.operation;
    collective->completing_lane = pairing->found->lane;
    collective->communicator = pairing->fields.communicator;
    array_push(&pairing->lanes[pairing->found->lane - pairing->first_lane].completed, reference);
}

static void take_record(struct pairing *pairing, const struct lane_event *found) {
    static const struct request_handlers handlers = {.start = start_collective,
                                                     .end = end_collective};
    struct message_event record = {.kind = found->event->kind, .time = found->event->time};
    pairing->found = found;
    if (read_collective_request(found->batch, found->event, &pairing->fields, &record.request))
        request_tracker_add(&pairing->tracker, &record, &handlers, pairing);
}

static int order_of(const struct lane_collectives *lanes, const struct reference *a,
                    const struct reference *b) {
    const struct nonblocking *first = item_of(lanes, *a);
    const struct nonblocking *second = item_of(lanes, *b);
    if (first->communicator != second->communicator)
        return COMPARE(first->communicator, second->communicator);
    if (first->span.begin != second->span.begin)
        return COMPARE(first->span.begin, second->span.begin);
    return COMPARE(map_pair(a->thread, a->item), map_pair(b->thread, b->item));
}

static int compare_in_order(const void *left, const void *right, void *lanes) {
    return order_of(lanes, left, right);
}

/* One that never completes may be on any communicator, so no later one has a sure number. One with
 * no start may have come before any other. */
static void settle_order(struct lane_collectives *lanes) {
    reference_list *order = &lanes->order;
    size_t sure = order->count;
    for (size_t place = 0; place < order->count; place++) {
        const struct nonblocking *collective = item_of(lanes, order->items[place]);
        if (collective->start == NO_POSITION)
            sure = 0;
        else if (collective->completion == NO_POSITION)
            sure = SMALLER(sure, place);
    }
    order->count = sure;
    array_trim(order);
    qsort_r(order->items, order->count, sizeof *order->items, compare_in_order, lanes);
}

static void pair_rank(struct query *query, uint32_t rank, void *entries) {
    struct lane_collectives *lanes = entries;
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct pairing pairing = {
        .index = query->index, .first_lane = process->first_lane, .lanes = lanes};
    struct event_iterator events =
        events_of_rank(query->index, rank, NONBLOCKING_KINDS, query->cancel);
    events_each(next, &events)
        take_record(&pairing, next);
    events_close(&events);
    request_tracker_free(&pairing.tracker);
    settle_order(lanes);
    for (struct lane_collectives *lane = lanes; lane < lanes + process->lane_count; lane++) {
        array_trim(&lane->completed);
        array_trim(&lane->started);
        lane->intervals =
            intervals_over(lane->started.items, lane->started.count, sizeof *lane->started.items);
    }
}

static void free_lane(void *entry) {
    struct lane_collectives *lane = entry;
    intervals_free(&lane->intervals);
    array_free(&lane->started);
    array_free(&lane->completed);
    array_free(&lane->order);
}

const struct side_table nonblocking_table = {.id = SIDE_NONBLOCKING,
                                             .kinds = NONBLOCKING_KINDS,
                                             .entry_size = sizeof(struct lane_collectives),
                                             .build = pair_rank,
                                             .free = free_lane};

static const struct lane_collectives *collectives_of(const struct index *index, uint32_t lane) {
    static const struct lane_collectives empty;
    const struct lane_collectives *own = side_table_entry(index, &nonblocking_table, lane, NULL);
    return own ? own : &empty;
}

static uint32_t first_lane_beside(const struct index *index, uint32_t lane) {
    return index->definitions->ranks.items[rank_of(index->definitions, lane)].first_lane;
}

struct forwarding {
    nonblocking_handler *handle;
    void *context;
};

static bool forward(void *context, const void *collective) {
    const struct forwarding *forwarding = context;
    return forwarding->handle(forwarding->context, collective);
}

bool collectives_outstanding(const struct index *index, uint32_t lane, struct range range,
                             nonblocking_handler *handle, void *context) {
    return intervals_overlapping(&collectives_of(index, lane)->intervals, range, forward,
                                 &(struct forwarding){handle, context});
}

bool nonblocking_fields(struct query *query, const struct nonblocking *collective,
                        struct collective_event *fields) {
    if (collective->completion == NO_POSITION)
        return false;
    size_t leaf = collective->completion / POSITIONS_PER_LEAF;
    size_t step = collective->completion % POSITIONS_PER_LEAF;
    const struct batch *batch = &query_decode(query, collective->completing_lane, leaf)->batch;
    return step < batch->count && read_collective(batch, &batch->events[step], fields);
}

struct started nonblocking_started_before(const struct index *index, uint32_t lane, position step) {
    const struct lane_collectives *own = collectives_of(index, lane);
    const struct nonblocking *all = own->started.items;
    size_t before =
        count_while(i, own->started.count,
                    (all[i].start == NO_POSITION ? all[i].completion : all[i].start) < step);
    return (struct started){before ? &own->started.items[before - 1] : NULL, lane};
}

static struct started started_at(const struct index *index, uint32_t first_lane,
                                 struct reference reference) {
    return (struct started){item_of(collectives_of(index, first_lane), reference),
                            first_lane + reference.thread};
}

struct started nonblocking_completed_before(const struct index *index, uint32_t lane,
                                            position step) {
    uint32_t first_lane = first_lane_beside(index, lane);
    const struct lane_collectives *lanes = collectives_of(index, first_lane);
    const reference_list *completed = &collectives_of(index, lane)->completed;
    size_t before =
        count_while(i, completed->count, item_of(lanes, completed->items[i])->completion < step);
    return before ? started_at(index, first_lane, completed->items[before - 1])
                  : (struct started){NULL, NONE};
}

static size_t first_on_communicator(const struct lane_collectives *lanes, uint32_t communicator) {
    return count_while(i, lanes->order.count,
                       item_of(lanes, lanes->order.items[i])->communicator < communicator);
}

struct started nonblocking_counterpart(const struct index *index, struct started own,
                                       uint32_t rank) {
    const struct started unknown = {NULL, NONE};
    const struct rank *other = &index->definitions->ranks.items[rank];
    uint32_t communicator = own.collective->communicator;
    uint32_t thread = own.lane - first_lane_beside(index, own.lane);
    const struct lane_collectives *lanes = collectives_of(index, own.lane - thread);
    struct reference wanted = {thread, (uint32_t)(own.collective - lanes[thread].started.items)};
    size_t place =
        count_while(i, lanes->order.count, order_of(lanes, &lanes->order.items[i], &wanted) < 0);
    if (place == lanes->order.count || other->lane_count == 0 ||
        item_of(lanes, lanes->order.items[place]) != own.collective)
        return unknown;
    size_t number = place - first_on_communicator(lanes, communicator);
    lanes = collectives_of(index, other->first_lane);
    place = first_on_communicator(lanes, communicator) + number;
    if (place >= lanes->order.count ||
        item_of(lanes, lanes->order.items[place])->communicator != communicator)
        return unknown;
    return started_at(index, other->first_lane, lanes->order.items[place]);
}
