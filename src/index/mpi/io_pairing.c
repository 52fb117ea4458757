/* Score-P gives all blocking operations one matching id, and threads share handles. So those are
 * paired within their lane first, and the remaining records across the process, by time. */
#include "index/mpi/io_pairing.h"

#include "index/query/events.h"
#include "otf2/events/io_records.h"

struct pending {
    uint32_t thread; /* Counted within the process. */
    size_t operation;
    uint64_t earlier; /* The one with the same key that this one hides, or MAP_ABSENT. */
};

/* The operations under way. Of several with one key, an end takes the latest. */
struct under_way {
    struct map latest_by_key;
    ARRAY(struct pending) all;
};

struct deferred {
    struct io_record record;
    uint32_t thread;
    size_t operation; /* Of a begin. */
    size_t order;
};

struct pairing {
    io_list *lists;
    uint32_t thread;
    struct under_way under_way;
    ARRAY(struct deferred) deferred;
};

static void begin_operation(struct under_way *under_way, uint64_t key, uint32_t thread,
                            size_t operation) {
    uint64_t earlier = map_put(&under_way->latest_by_key, key, under_way->all.count);
    array_push(&under_way->all, (struct pending){thread, operation, earlier});
}

/* Returns false if none with its key is under way. */
static bool end_operation(struct pairing *pairing, const struct io_record *end) {
    struct under_way *under_way = &pairing->under_way;
    uint64_t latest = map_remove(&under_way->latest_by_key, end->key);
    if (latest >= under_way->all.count)
        return false;
    const struct pending *pending = &under_way->all.items[latest];
    struct io_operation *operation = &pairing->lists[pending->thread].items[pending->operation];
    operation->span.end = end->operation.span.end;
    operation->bytes = end->operation.bytes;
    operation->outcome = end->operation.outcome;
    if (pending->earlier != MAP_ABSENT)
        map_put(&under_way->latest_by_key, end->key, pending->earlier);
    if (under_way->latest_by_key.count == 0)
        under_way->all.count = 0;
    return true;
}

static void forget_under_way(struct pairing *pairing) {
    map_free(&pairing->under_way.latest_by_key);
    array_free(&pairing->under_way.all);
    pairing->under_way = (struct under_way){0};
}

static void take_record(struct pairing *pairing, const struct lane_event *found) {
    io_list *list = &pairing->lists[pairing->thread];
    struct io_record record;
    if (!read_io_record(found->batch, found->event, &record))
        return;
    bool begins = record.role == IO_ROLE_BEGIN;
    if (begins && record.operation.blocking)
        begin_operation(&pairing->under_way, record.key, pairing->thread, list->count);
    else if (begins || (record.role == IO_ROLE_END && !end_operation(pairing, &record)))
        array_push(&pairing->deferred, (struct deferred){record, pairing->thread, list->count,
                                                         pairing->deferred.count});
    if (begins || record.role == IO_ROLE_INSTANT)
        array_push(list, record.operation);
}

static int compare_deferred(const void *left, const void *right) {
    const struct deferred *a = left;
    const struct deferred *b = right;
    int order = COMPARE(a->record.operation.span.begin, b->record.operation.span.begin);
    return order ? order : COMPARE(a->order, b->order);
}

static void pair_deferred(struct pairing *pairing) {
    array_sort(&pairing->deferred, compare_deferred);
    array_each(next, &pairing->deferred) {
        if (next->record.role == IO_ROLE_BEGIN)
            begin_operation(&pairing->under_way, next->record.key, next->thread, next->operation);
        else
            end_operation(pairing, &next->record);
    }
    forget_under_way(pairing);
    array_free(&pairing->deferred);
}

void io_pair_rank(struct query *query, uint32_t rank, io_list *lists) {
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct pairing pairing = {.lists = lists};
    for (; pairing.thread < process->lane_count; pairing.thread++) {
        uint32_t lane = process->first_lane + pairing.thread;
        struct event_iterator events =
            events_of_lane(query, lane, kind_bit(EVENT_IO), ALL_TIME, FORWARD);
        events_each(found, &events)
            take_record(&pairing, found);
        forget_under_way(&pairing);
        array_each(operation, &lists[pairing.thread])
            if (operation->outcome == IO_UNFINISHED)
                operation->span.end = tree_range(index_tree(query->index, lane)).end;
    }
    pair_deferred(&pairing);
}
