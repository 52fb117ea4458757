/* Finds the waits within one process: for locks and joins here, and the rest from its sync
 * calls. */
#include "index/threads/fork_search.h"
#include "index/threads/locks.h"

#include "analysis/waits/sync_calls.h"

static int compare_holds_by_place(const void *left, const void *right) {
    const struct lock_hold *a = *(const struct lock_hold *const *)left;
    const struct lock_hold *b = *(const struct lock_hold *const *)right;
    return a->lane != b->lane ? COMPARE(a->lane, b->lane) : COMPARE(a->step, b->step);
}

static void find_lock_waits(const struct wait_search *search, struct query *query, uint32_t rank) {
    lock_holds holds = lock_holds_in_window(query, rank, ALL_TIME);
    ARRAY(const struct lock_hold *) contended = {0};
    array_each(hold, &holds)
        if (hold > holds.items && hold[-1].lock == hold->lock && hold[-1].released &&
            hold[-1].order + 1 == hold->order && hold[-1].span.end > hold->asked)
            array_push(&contended, hold);
    /* So that each leaf is decoded once. */
    array_sort(&contended, compare_holds_by_place);
    array_each(place, &contended) {
        const struct lock_hold *hold = *place;
        struct range span =
            lock_wait(query, hold->lane, hold->step, (struct range){hold->asked, hold->span.begin},
                      hold[-1].span.end);
        uint32_t path = query_path_after(query, hold->lane, hold->step);
        struct wait wait = wait_of(span, hold[-1].lane, path, WAIT_LOCK);
        wait.has_callees = span.end > hold->span.begin;
        add_wait(search, hold->lane, wait);
    }
    array_free(&contended);
    array_free(&holds);
}

static void find_joins(const struct wait_search *search, struct query *query, uint32_t lane) {
    struct event_iterator events =
        events_of_lane(query, lane, kind_bit(EVENT_THREAD), ALL_TIME, FORWARD);
    for (struct thread_mark mark, end; next_thread_mark(&events, &mark);) {
        struct call call;
        if (mark.record.action != THREAD_WAIT || !find_thread_partner(query, &mark, &end) ||
            !call_after_step(query, lane, mark.step, INNERMOST, &call))
            continue;
        uint32_t region = paths_get(query->index->paths, call.path)->region;
        struct range span = {call.span.begin, SMALLER(end.time, call.span.end)};
        if (query->index->definitions->regions.items[region].group == GROUP_PTHREAD)
            add_idle_span(search, lane, (struct idle_span){span, end.lane});
    }
}

void find_local_waits(struct wait_search *search, struct query *query, uint32_t rank) {
    const struct definitions *definitions = search->index->definitions;
    const struct rank *process = &definitions->ranks.items[rank];
    if (process->lane_count == 0 || (process->lane_count == 1 && search->sync_regions == 0))
        return;
    struct sync_calls calls = {.taskwaits = taskwaits_new(search, rank)};
    rank_each_lane(lane, process) {
        if (definitions->lanes.items[lane].kind != LANE_THREAD)
            continue;
        scan_sync_calls(search, query, lane, &calls);
        find_joins(search, query, lane);
    }
    find_barrier_waits(search, process, &calls.in_barriers);
    find_gpu_waits(search, query, process, &calls.for_gpus);
    find_lock_waits(search, query, rank);
    array_free(&calls.in_barriers);
    array_free(&calls.for_gpus);
    taskwaits_free(calls.taskwaits);
}
