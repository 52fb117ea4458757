#include "index/mpi/nonblocking.h"

#include "index/mpi/request_tracker.h"
#include "index/query/process_records.h"
#include "model/intervals.h"
#include "otf2/events/fields.h"

#define NONBLOCKING_KINDS (kind_bit(EVENT_COLLECTIVE_START) | kind_bit(EVENT_COLLECTIVE_COMPLETE))

struct reference {
    uint32_t lane;
    uint32_t item;
};

typedef ARRAY(struct reference) reference_list;

struct lane_collectives {
    ARRAY(struct nonblocking) started;
    struct intervals intervals;
    reference_list completed;
};

struct nonblocking_log {
    struct lane_collectives *lanes;
    reference_list *orders; /* By rank: those whose number is known, by communicator and start. */
};

struct pairing {
    struct index *index;
    anomaly_list *anomalies;
    reference_list *order; /* By start. */
    struct request_tracker tracker;
    const struct lane_event *found; /* The record that is being tracked, */
    struct collective_event fields; /* and its fields. */
};

static struct nonblocking *item_of(const struct nonblocking_log *log, struct reference reference) {
    return &log->lanes[reference.lane].started.items[reference.item];
}

/* Returns its place in the order. */
static uint64_t start_collective(void *context, enum tracked_kind kind,
                                 const struct message_event *record) {
    (void)kind;
    struct pairing *pairing = context;
    const struct lane_event *found = pairing->found;
    position start = record->kind == EVENT_COLLECTIVE_START ? found->step : NO_POSITION;
    struct lane_collectives *lane = &pairing->index->nonblocking->lanes[found->lane];
    struct range span = {found->event->time,
                         tree_range(index_tree(pairing->index, found->lane)).end};
    array_push(pairing->order, (struct reference){found->lane, (uint32_t)lane->started.count});
    array_push(&lane->started, (struct nonblocking){span, start, NO_POSITION, NULL, NONE, NONE});
    return pairing->order->count - 1;
}

static void end_collective(void *context, struct tracked operation, enum outcome outcome,
                           const struct message_event *record) {
    if (outcome != OUTCOME_COMPLETED)
        return;
    struct pairing *pairing = context;
    struct nonblocking_log *log = pairing->index->nonblocking;
    struct reference reference = pairing->order->items[operation.number];
    struct nonblocking *collective = item_of(log, reference);
    collective->span.end = record->time;
    collective->completion = pairing->found->step;
    collective->operation = pairing->fields.operation;
    collective->completing_lane = pairing->found->lane;
    collective->communicator = pairing->fields.communicator;
    array_push(&log->lanes[pairing->found->lane].completed, reference);
}

static void take_record(void *context, const struct lane_event *found) {
    static const struct request_handlers handlers = {.start = start_collective,
                                                     .end = end_collective};
    struct pairing *pairing = context;
    struct message_event record = {.kind = found->event->kind, .time = found->event->time};
    pairing->found = found;
    if (read_collective_request(found->batch, found->event, &pairing->fields, &record.request))
        request_tracker_add(&pairing->tracker, &record, &handlers, pairing);
    else
        note_corrupt_record(pairing->anomalies, found->batch, found->event, "collective");
}

static int compare_in_order(const void *left, const void *right, void *log) {
    const struct reference *a = left;
    const struct reference *b = right;
    const struct nonblocking *first = item_of(log, *a);
    const struct nonblocking *second = item_of(log, *b);
    if (first->communicator != second->communicator)
        return COMPARE(first->communicator, second->communicator);
    if (first->span.begin != second->span.begin)
        return COMPARE(first->span.begin, second->span.begin);
    return COMPARE(map_pair(a->lane, a->item), map_pair(b->lane, b->item));
}

/* One that never completes may be on any communicator, so no later one has a sure number. One with
 * no start may have come before any other. */
static void settle_order(struct nonblocking_log *log, reference_list *order) {
    size_t sure = order->count;
    for (size_t place = 0; place < order->count; place++) {
        const struct nonblocking *collective = item_of(log, order->items[place]);
        if (collective->start == NO_POSITION)
            sure = 0;
        else if (collective->completion == NO_POSITION)
            sure = SMALLER(sure, place);
    }
    order->count = sure;
    if (sure == 0) {
        array_free(order);
        return;
    }
    array_trim(order);
    qsort_r(order->items, order->count, sizeof *order->items, compare_in_order, log);
}

static void pair_rank(void *context, uint32_t rank, struct query *query, anomaly_list *anomalies) {
    struct nonblocking_log *log = context;
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct pairing pairing = {
        .index = query->index, .anomalies = anomalies, .order = &log->orders[rank]};
    process_records_merged(query, rank, NONBLOCKING_KINDS, take_record, &pairing);
    request_tracker_free(&pairing.tracker);
    settle_order(log, pairing.order);
    for (uint32_t i = 0; i < process->lane_count; i++) {
        struct lane_collectives *lane = &log->lanes[process->first_lane + i];
        if (lane->completed.count > 0)
            array_trim(&lane->completed);
        if (lane->started.count > 0)
            array_trim(&lane->started);
        lane->intervals =
            intervals_over(lane->started.items, lane->started.count, sizeof *lane->started.items);
    }
}

void nonblocking_build(struct index *index, unsigned threads, const cancel_token *cancel) {
    if (!index_has_kinds(index, NONBLOCKING_KINDS))
        return;
    struct nonblocking_log *log = index->nonblocking = memory_new(1, sizeof *log);
    log->lanes = memory_new(index->definitions->lanes.count, sizeof *log->lanes);
    log->orders = memory_new(index->definitions->ranks.count, sizeof *log->orders);
    processes_run(index, threads, pair_rank, log, cancel);
}

void nonblocking_free(struct index *index) {
    struct nonblocking_log *log = index->nonblocking;
    if (!log)
        return;
    for (size_t lane = 0; lane < index->definitions->lanes.count; lane++) {
        intervals_free(&log->lanes[lane].intervals);
        array_free(&log->lanes[lane].started);
        array_free(&log->lanes[lane].completed);
    }
    for (size_t rank = 0; rank < index->definitions->ranks.count; rank++)
        array_free(&log->orders[rank]);
    free(log->lanes);
    free(log->orders);
    free(log);
}

static const struct lane_collectives *collectives_of(const struct index *index, uint32_t lane) {
    static const struct lane_collectives empty;
    bool present = atomic_load(&index->complete) && index->nonblocking;
    return present ? &index->nonblocking->lanes[lane] : &empty;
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
    size_t before = 0;
    for (size_t high = own->started.count; before < high;) {
        size_t middle = before + (high - before) / 2;
        const struct nonblocking *collective = &own->started.items[middle];
        if ((collective->start == NO_POSITION ? collective->completion : collective->start) < step)
            before = middle + 1;
        else
            high = middle;
    }
    return (struct started){before ? &own->started.items[before - 1] : NULL, lane};
}

static struct started started_at(const struct nonblocking_log *log, struct reference reference) {
    return (struct started){item_of(log, reference), reference.lane};
}

struct started nonblocking_completed_before(const struct index *index, uint32_t lane,
                                            position step) {
    const reference_list *completed = &collectives_of(index, lane)->completed;
    size_t before = 0;
    for (size_t high = completed->count; before < high;) {
        size_t middle = before + (high - before) / 2;
        if (item_of(index->nonblocking, completed->items[middle])->completion < step)
            before = middle + 1;
        else
            high = middle;
    }
    return before ? started_at(index->nonblocking, completed->items[before - 1])
                  : (struct started){NULL, NONE};
}

/* The place of the first on a communicator; with `wanted`, of the first that is not before that. */
static size_t place_in_order(struct nonblocking_log *log, const reference_list *order,
                             uint32_t communicator, const struct reference *wanted) {
    size_t before = 0;
    for (size_t high = order->count; before < high;) {
        size_t middle = before + (high - before) / 2;
        bool precedes = wanted ? compare_in_order(&order->items[middle], wanted, log) < 0
                               : item_of(log, order->items[middle])->communicator < communicator;
        if (precedes)
            before = middle + 1;
        else
            high = middle;
    }
    return before;
}

struct started nonblocking_counterpart(const struct index *index, struct started own,
                                       uint32_t rank) {
    const struct started unknown = {NULL, NONE};
    struct nonblocking_log *log = index->nonblocking;
    uint32_t communicator = own.collective->communicator;
    struct reference wanted = {own.lane,
                               (uint32_t)(own.collective - log->lanes[own.lane].started.items)};
    const reference_list *order = &log->orders[rank_of(index->definitions, own.lane)];
    size_t place = place_in_order(log, order, communicator, &wanted);
    if (place == order->count || item_of(log, order->items[place]) != own.collective)
        return unknown;
    size_t number = place - place_in_order(log, order, communicator, NULL);
    order = &log->orders[rank];
    place = place_in_order(log, order, communicator, NULL) + number;
    if (place >= order->count || item_of(log, order->items[place])->communicator != communicator)
        return unknown;
    return started_at(log, order->items[place]);
}
