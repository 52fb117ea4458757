#include "index/threads/locks.h"

#include "base/keyed.h"
#include "index/query/calls.h"

ticks lock_asked_at(struct query *query, const struct thread_mark *acquire) {
    struct lane_event move;
    if (!nearest_move(query, acquire->lane, acquire->step, BACKWARD, &move) ||
        (move.event->kind != EVENT_ENTER && move.event->kind != EVENT_CONTEXT_ENTER))
        return acquire->time;
    ticks entered = move.event->time;
    struct event_iterator events =
        events_near_step(query, acquire->lane, move.step, FORWARD, kind_bit(EVENT_LOCK));
    struct thread_mark first;
    while (next_thread_mark(&events, &first) && first.step < acquire->step)
        if (first.record.action == THREAD_ACQUIRE)
            return acquire->time;
    return entered;
}

struct range lock_wait(struct query *query, uint32_t lane, position acquire, struct range asking,
                       ticks released) {
    struct call call;
    /* A release may be stamped after the acquire that it allowed. */
    if (released > asking.end && asking.begin < asking.end &&
        call_after_step(query, lane, acquire, INNERMOST, &call))
        asking.end = call.span.end;
    return (struct range){asking.begin, CLAMP(released, asking.begin, asking.end)};
}

/* A release belongs to its thread's latest acquire. */
static uint32_t order_of(struct query *query, const struct thread_mark *mark) {
    struct event_iterator events = events_near_mark(query, mark, BACKWARD, kind_bit(EVENT_LOCK));
    struct thread_mark earlier;
    while (mark->record.action == THREAD_RELEASE && next_thread_mark(&events, &earlier))
        if (earlier.record.lock == mark->record.lock && earlier.record.action == THREAD_ACQUIRE)
            return earlier.record.order;
    return mark->record.order;
}

static bool find_turn(struct query *query, uint32_t lane, ticks time, enum direction direction,
                      const struct thread_record *wanted, struct thread_mark *found) {
    struct event_iterator events =
        events_near_time(query, lane, time, direction, kind_bit(EVENT_LOCK));
    while (next_thread_mark(&events, found)) {
        if (found->record.lock != wanted->lock || found->record.action != wanted->action)
            continue;
        uint32_t order = order_of(query, found);
        if (direction == FORWARD ? order >= wanted->order : order <= wanted->order)
            return order == wanted->order;
    }
    return false;
}

bool find_lock_partner(struct query *query, const struct thread_mark *mark,
                       struct thread_mark *partner) {
    const struct definitions *definitions = query->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank_of(definitions, mark->lane)];
    bool acquires = mark->record.action == THREAD_ACQUIRE;
    uint32_t order = order_of(query, mark);
    struct thread_record wanted = {.action = acquires ? THREAD_RELEASE : THREAD_ACQUIRE,
                                   .lock = mark->record.lock,
                                   .order = acquires ? order - 1 : order + 1};
    const enum direction directions[] = {acquires ? BACKWARD : FORWARD,
                                         acquires ? FORWARD : BACKWARD};
    for (size_t way = 0; way < COUNT_OF(directions); way++)
        rank_each_lane(lane, process)
            if (find_turn(query, lane, mark->time, directions[way], &wanted, partner))
                return true;
    return false;
}

/* A lane's latest turn with one lock. */
struct latest_turn {
    struct lock_hold hold;
    uint64_t depth;
};

struct gathering {
    struct query *query;
    struct range window;
    lock_holds holds;
    KEYED(struct latest_turn) turns; /* By lock. */
};

static void keep_turn(struct gathering *gathering, const struct lock_hold *hold) {
    if (hold->span.end >= gathering->window.begin && hold->asked < gathering->window.end)
        array_push(&gathering->holds, *hold);
}

static void acquire(struct gathering *gathering, const struct thread_mark *mark) {
    const struct thread_record *record = &mark->record;
    struct latest_turn *turn = keyed_at(&gathering->turns, record->lock, (struct latest_turn){0});
    if (turn->depth > 0 && turn->hold.order == record->order) {
        turn->depth++;
        return;
    }
    if (turn->depth > 0) { /* Its release is missing, but it cannot have lasted longer. */
        turn->hold.span.end = mark->time;
        keep_turn(gathering, &turn->hold);
    }
    ticks lane_end = tree_range(index_tree(gathering->query->index, mark->lane)).end;
    turn->depth = 1;
    turn->hold = (struct lock_hold){.lock = record->lock,
                                    .order = record->order,
                                    .lane = mark->lane,
                                    .step = mark->step,
                                    .asked = lock_asked_at(gathering->query, mark),
                                    .span = {mark->time, lane_end}};
}

static void release(struct gathering *gathering, const struct thread_mark *mark) {
    struct latest_turn *turn =
        keyed_at(&gathering->turns, mark->record.lock, (struct latest_turn){0});
    if (turn->depth == 0 || --turn->depth > 0)
        return;
    turn->hold.span.end = mark->time;
    turn->hold.released = true;
    keep_turn(gathering, &turn->hold);
}

static void gather_lane(struct gathering *gathering, uint32_t lane) {
    struct event_iterator events =
        events_of_lane(gathering->query, lane, kind_bit(EVENT_LOCK), ALL_TIME, FORWARD);
    for (struct thread_mark mark; next_thread_mark(&events, &mark);) {
        if (mark.record.action == THREAD_ACQUIRE)
            acquire(gathering, &mark);
        else
            release(gathering, &mark);
    }
    array_each(turn, &gathering->turns)
        if (turn->depth > 0)
            keep_turn(gathering, &turn->hold);
    keyed_free(&gathering->turns);
}

static int compare_holds(const void *left, const void *right) {
    const struct lock_hold *a = left;
    const struct lock_hold *b = right;
    if (a->lock != b->lock)
        return COMPARE(a->lock, b->lock);
    if (a->order != b->order)
        return COMPARE(a->order, b->order);
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->step, b->step);
}

lock_holds lock_holds_in_window(struct query *query, uint32_t rank, struct range window) {
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct gathering gathering = {.query = query, .window = window};
    rank_each_lane(lane, process)
        gather_lane(&gathering, lane);
    array_sort(&gathering.holds, compare_holds);
    return gathering.holds;
}
