#include "analysis/waits/mpi_operations.h"

#include "base/merge_heap.h"
#include "index/mpi/request_tracker.h"

/* An operation that is still being read. Its key is NONE until it is known, and if it is cancelled.
 */
struct draft {
    struct mpi_end end;
    uint32_t key;
};

typedef ARRAY(struct draft) draft_list;

enum sort { SENDS, RECEIVES, BLOCKING, NON_BLOCKING, SORTS };

struct drafting {
    const struct definitions *definitions;
    draft_list drafts[SORTS];
    struct request_tracker tracker;
    bool lacks_collective_start;
    uint64_t outside_mpi;
    uint64_t without_communicator;
};

/* What the tracker's handlers know besides the record. */
struct placed_record {
    struct drafting *drafting;
    const struct record_place *place;
};

static draft_list *drafts_of(struct drafting *drafting, enum tracked_kind kind) {
    return &drafting->drafts[kind == TRACKED_SEND         ? SENDS
                             : kind == TRACKED_COLLECTIVE ? NON_BLOCKING
                                                          : RECEIVES];
}

static struct draft *draft_of(const struct placed_record *at, struct tracked operation) {
    return &drafts_of(at->drafting, operation.kind)->items[operation.number];
}

static uint64_t add_draft(draft_list *drafts, uint32_t lane, ticks entered) {
    array_reserve(drafts, drafts->count + 1);
    struct draft *draft = &drafts->items[drafts->count];
    draft->end = (struct mpi_end){.entered = entered, .lane = lane, .call = NO_CALL};
    draft->key = NONE;
    return drafts->count++;
}

static void address_collective(struct drafting *drafting, struct draft *part,
                               const struct message_event *event) {
    if (event->communicator == NONE) {
        drafting->without_communicator += event->tag != WAIT_PATTERNS;
        return;
    }
    part->key = collective_key(event->communicator, event->kind == EVENT_COLLECTIVE_END);
    part->end.envelope = map_pair(event->tag, event->peer);
}

static uint64_t start_operation(void *context, enum tracked_kind kind,
                                const struct message_event *event) {
    const struct placed_record *at = context;
    bool is_posted = kind != TRACKED_PROBED && !event_ends_request(event->kind);
    if (kind == TRACKED_COLLECTIVE && !is_posted)
        at->drafting->lacks_collective_start = true;
    return add_draft(drafts_of(at->drafting, kind), event->lane,
                     is_posted ? at->place->entered : 0);
}

static void address(void *context, struct tracked operation, const struct message_event *event) {
    const struct placed_record *at = context;
    struct draft *draft = draft_of(at, operation);
    if (operation.kind == TRACKED_COLLECTIVE) {
        address_collective(at->drafting, draft, event);
        return;
    }
    draft->key = event->peer == NONE ? NONE : rank_of(at->drafting->definitions, event->peer);
    draft->end.envelope = map_pair(event->communicator, event->tag);
}

/* The probe decided the order, but only this call lets the sender go on. */
static void post_probed(void *context, struct tracked operation,
                        const struct message_event *event) {
    const struct placed_record *at = context;
    draft_of(at, operation)->end.entered = at->place->entered;
    draft_of(at, operation)->end.lane = event->lane;
}

static void end_operation(void *context, struct tracked operation, enum outcome outcome,
                          const struct message_event *event) {
    (void)event;
    const struct placed_record *at = context;
    struct draft *draft = draft_of(at, operation);
    if (outcome == OUTCOME_CANCELLED)
        draft->key = NONE;
    if (outcome != OUTCOME_COMPLETED)
        return;
    uint32_t call = draft->end.call = at->place->call;
    bool receives = operation.kind == TRACKED_RECEIVE || operation.kind == TRACKED_PROBED;
    if (receives && UNLIKELY(call == NO_CALL) && draft->key != NONE)
        at->drafting->outside_mpi++;
}

static void add_record(struct drafting *drafting, const struct message_event *event,
                       const struct record_place *place) {
    static const struct request_handlers handlers = {start_operation, address, post_probed,
                                                     end_operation};
    if (event->kind != EVENT_COLLECTIVE_END) {
        request_tracker_add(&drafting->tracker, event, &handlers,
                            &(struct placed_record){drafting, place});
        return;
    }
    draft_list *parts = &drafting->drafts[BLOCKING];
    add_draft(parts, event->lane, place->entered);
    address_collective(drafting, array_last(parts), event);
    array_last(parts)->end.call = place->call;
}

struct thread {
    struct mpi_scan *scan;
    const struct mpi_records *records;
    size_t next;
};

static struct merge_entry merge_entry_at(const struct thread *thread, uint32_t number) {
    return merge_entry_of(thread->records->events[thread->next].time, 0, number);
}

INLINE_CALLS static void merge_threads(struct drafting *drafting, struct thread *threads,
                                       merge_heap *order) {
    while (order->count > 0) {
        uint32_t number = merge_heap_top(order);
        struct thread *thread = &threads[number];
        size_t end = order->count == 1 ? thread->records->count : thread->next + 1;
        for (size_t i = thread->next; i < end; i++)
            add_record(drafting, &thread->records->events[i], &thread->records->places[i]);
        thread->next = end;
        if (end == thread->records->count)
            *thread = (struct thread){thread->scan, mpi_scan_next(thread->scan), 0};
        if (thread->records)
            merge_heap_replace_top(order, merge_entry_at(thread, number));
        else
            merge_heap_drop_top(order);
    }
}

static void read_threads(struct wait_search *search, const struct rank *process,
                         struct drafting *drafting, mpi_calls *calls) {
    ARRAY(struct thread) threads = {0};
    merge_heap order = {0};
    rank_each_lane(lane, process) {
        if (drafting->definitions->lanes.items[lane].kind != LANE_THREAD)
            continue;
        struct thread thread = {.scan = mpi_scan_new(search, lane, calls)};
        thread.records = mpi_scan_next(thread.scan);
        if (thread.records) {
            merge_heap_add(&order, merge_entry_at(&thread, (uint32_t)threads.count));
            array_push(&threads, thread);
        } else {
            mpi_scan_free(thread.scan);
        }
    }
    merge_threads(drafting, threads.items, &order);
    array_each(thread, &threads)
        mpi_scan_free(thread->scan);
    array_free(&threads);
    array_free(&order);
}

/* Only its completion says which communicator a collective used, so once that is missing, the later
 * ones cannot be counted. One without a start may have come before any other. Returns how many are
 * left out. */
static uint64_t join_collectives(struct drafting *drafting) {
    bool is_lost = drafting->lacks_collective_start;
    uint64_t left_out = 0;
    array_each(part, &drafting->drafts[NON_BLOCKING]) {
        is_lost |= part->key == NONE;
        if (!is_lost)
            array_push(&drafting->drafts[BLOCKING], *part);
        left_out += is_lost && part->key != NONE;
    }
    return left_out;
}

static int compare_runs(const void *left, const void *right) {
    return COMPARE(((const struct end_run *)left)->key, ((const struct end_run *)right)->key);
}

static struct end_list sort_by_key(const draft_list *drafts) {
    struct end_list list = {0};
    struct map by_key = {0};
    array_each(draft, drafts) {
        if (draft->key == NONE)
            continue;
        uint32_t run = map_index(&by_key, draft->key);
        if (run >= list.runs.count) {
            run = (uint32_t)list.runs.count;
            map_put(&by_key, draft->key, run);
            array_push(&list.runs, (struct end_run){.key = draft->key});
        }
        list.runs.items[run].count++;
    }
    array_each(run, &list.runs) {
        run->first = list.count;
        list.count += run->count;
        run->count = 0;
    }
    list.ends = memory_resize(NULL, list.count, sizeof *list.ends);
    array_each(draft, drafts) {
        uint32_t index = map_index(&by_key, draft->key);
        if (index < list.runs.count) {
            struct end_run *run = &list.runs.items[index];
            list.ends[run->first + run->count++] = draft->end;
        }
    }
    map_free(&by_key);
    array_sort(&list.runs, compare_runs);
    return list;
}

struct mpi_operations mpi_operations_read(struct wait_search *search, uint32_t rank) {
    struct drafting drafting = {.definitions = search->index->definitions};
    struct mpi_operations operations = {0};
    const struct rank *process = &drafting.definitions->ranks.items[rank];
    /* Room that is never touched costs nothing; growing copies. Most ranks receive what they send.
     */
    size_t sends =
        process->lane_count ? index_messages(search->index, process->first_lane)->count : 0;
    for (size_t sort = 0; sort < NON_BLOCKING; sort++)
        array_reserve(&drafting.drafts[sort], sends);
    array_reserve(&operations.calls, sends);
    read_threads(search, process, &drafting, &operations.calls);
    search->log->gaps.collective_calls +=
        drafting.without_communicator + join_collectives(&drafting);
    search->log->gaps.receives_outside_mpi += drafting.outside_mpi;
    array_trim(&operations.calls);
    operations.sends = sort_by_key(&drafting.drafts[SENDS]);
    operations.receives = sort_by_key(&drafting.drafts[RECEIVES]);
    operations.collectives = sort_by_key(&drafting.drafts[BLOCKING]);
    for (size_t sort = 0; sort < SORTS; sort++)
        array_free(&drafting.drafts[sort]);
    request_tracker_free(&drafting.tracker);
    return operations;
}

void mpi_operations_free(struct mpi_operations *operations) {
    struct end_list *lists[] = {&operations->sends, &operations->receives,
                                &operations->collectives};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free(lists[i]->ends);
        array_free(&lists[i]->runs);
    }
    array_free(&operations->calls);
    *operations = (struct mpi_operations){0};
}

const struct end_run *end_run_of(const struct end_list *list, uint32_t key) {
    if (list->runs.count == 0)
        return NULL;
    return bsearch(&(struct end_run){.key = key}, list->runs.items, list->runs.count,
                   sizeof *list->runs.items, compare_runs);
}
