/* The rules of order are those of index/mpi/match_queue.c, which keeps nothing about calls. */
#include "analysis/waits/mpi_operations.h"

#include "base/merge_heap.h"

/* Its key is NONE until it is known, and if it is cancelled. */
struct draft {
    struct mpi_end end;
    uint32_t key;
};

typedef ARRAY(struct draft) draft_list;

enum sort { SENDS, RECEIVES, BLOCKING, NON_BLOCKING, SORTS };

struct drafting {
    const struct definitions *definitions;
    draft_list drafts[SORTS];
    struct map by_request; /* To the draft's number and sort. */
    struct map by_handle;
    uint64_t outside_mpi;
    uint64_t without_communicator;
};

static uint64_t start_draft(struct drafting *drafting, enum sort sort, uint32_t lane,
                            ticks entered) {
    draft_list *drafts = &drafting->drafts[sort];
    array_reserve(drafts, drafts->count + 1);
    struct draft *draft = &drafts->items[drafts->count];
    draft->end = (struct mpi_end){.entered = entered, .lane = lane, .call = NO_CALL};
    draft->key = NONE;
    return drafts->count++ * SORTS + sort;
}

/* NULL unless the reference is to one of this sort. */
static struct draft *draft_at(struct drafting *drafting, uint64_t reference, enum sort sort) {
    bool fits = reference != MAP_ABSENT && reference % SORTS == sort;
    return fits ? &drafting->drafts[sort].items[reference / SORTS] : NULL;
}

static struct draft *draft_now(struct drafting *drafting, enum sort sort, uint32_t lane,
                               ticks entered) {
    start_draft(drafting, sort, lane, entered);
    return array_last(&drafting->drafts[sort]);
}

static void address(const struct drafting *drafting, struct draft *draft,
                    const struct message_event *event) {
    draft->key = event->peer == NONE ? NONE : rank_of(drafting->definitions, event->peer);
    draft->end.envelope = map_pair(event->communicator, event->tag);
}

static void complete(struct draft *draft, struct record_place place) {
    if (draft)
        draft->end.call = place.call;
}

static void add_send(struct drafting *drafting, const struct message_event *event,
                     struct record_place place) {
    uint64_t send = start_draft(drafting, SENDS, event->lane, place.entered);
    address(drafting, array_last(&drafting->drafts[SENDS]), event);
    complete(array_last(&drafting->drafts[SENDS]), place);
    if (event->kind == EVENT_SEND_START)
        map_put(&drafting->by_request, event->request, send);
}

static void add_receive(struct drafting *drafting, const struct message_event *event,
                        struct record_place place) {
    bool blocks = event->kind == EVENT_RECEIVE;
    struct draft *receive =
        blocks ? NULL
               : draft_at(drafting, map_remove(&drafting->by_request, event->request), RECEIVES);
    if (!receive)
        receive = draft_now(drafting, RECEIVES, event->lane, blocks ? place.entered : 0);
    address(drafting, receive, event);
    complete(receive, place);
    drafting->outside_mpi += place.call == NO_CALL && receive->key != NONE;
}

static void add_probe(struct drafting *drafting, const struct message_event *event) {
    if (event->handle == NO_HANDLE)
        return;
    map_put(&drafting->by_handle, event->handle, start_draft(drafting, RECEIVES, event->lane, 0));
    address(drafting, array_last(&drafting->drafts[RECEIVES]), event);
}

/* The probe decided the order, but only this call lets the sender go on. */
static void take_probed(struct drafting *drafting, const struct message_event *event,
                        struct record_place place) {
    uint64_t reference = map_remove(&drafting->by_handle, event->handle);
    struct draft *receive = draft_at(drafting, reference, RECEIVES);
    if (!receive)
        return;
    receive->end.entered = place.entered;
    receive->end.lane = event->lane;
    complete(receive, place);
    if (event->kind == EVENT_PROBED_POST)
        map_put(&drafting->by_request, event->request, reference);
}

static void cancel(struct drafting *drafting, uint64_t request) {
    uint64_t reference = map_remove(&drafting->by_request, request);
    if (reference != MAP_ABSENT)
        drafting->drafts[reference % SORTS].items[reference / SORTS].key = NONE;
}

static void add_collective(struct drafting *drafting, const struct message_event *event,
                           struct record_place place) {
    bool blocks = event->kind == EVENT_COLLECTIVE_END;
    struct draft *part =
        blocks
            ? draft_now(drafting, BLOCKING, event->lane, place.entered)
            : draft_at(drafting, map_remove(&drafting->by_request, event->request), NON_BLOCKING);
    /* With no start, its place in the order is unknown, and so is that of all after it. */
    if (!part)
        start_draft(drafting, NON_BLOCKING, event->lane, 0);
    if (!part || event->communicator == NONE) {
        drafting->without_communicator += event->tag != WAIT_PATTERNS;
        return;
    }
    part->key = collective_key(event->communicator, blocks);
    part->end.envelope = map_pair(event->tag, event->peer);
    complete(part, place);
}

static void add_record(struct drafting *drafting, const struct message_event *event,
                       struct record_place place) {
    switch (event->kind) {
    case EVENT_SEND:
    case EVENT_SEND_START:
        add_send(drafting, event, place);
        break;
    case EVENT_RECEIVE:
    case EVENT_RECEIVE_COMPLETE:
        add_receive(drafting, event, place);
        break;
    case EVENT_RECEIVE_POST:
    case EVENT_COLLECTIVE_START: {
        enum sort sort = event->kind == EVENT_RECEIVE_POST ? RECEIVES : NON_BLOCKING;
        map_put(&drafting->by_request, event->request,
                start_draft(drafting, sort, event->lane, place.entered));
        break;
    }
    case EVENT_SEND_COMPLETE:
    case EVENT_PROBED_COMPLETE: {
        enum sort sort = event->kind == EVENT_SEND_COMPLETE ? SENDS : RECEIVES;
        complete(draft_at(drafting, map_remove(&drafting->by_request, event->request), sort),
                 place);
        break;
    }
    case EVENT_CANCEL:
        cancel(drafting, event->request);
        break;
    case EVENT_PROBE:
        add_probe(drafting, event);
        break;
    case EVENT_PROBED_RECEIVE:
    case EVENT_PROBED_POST:
        take_probed(drafting, event, place);
        break;
    case EVENT_COLLECTIVE_END:
    case EVENT_COLLECTIVE_COMPLETE:
        add_collective(drafting, event, place);
        break;
    default:
        break;
    }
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
            add_record(drafting, &thread->records->events[i], thread->records->places[i]);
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
    for (uint32_t lane = process->first_lane; lane < process->first_lane + process->lane_count;
         lane++) {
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

/* Only its completion says which communicator a collective used. So once that is lost, the later
 * ones cannot be counted. Returns how many those are. */
static uint64_t join_collectives(struct drafting *drafting) {
    bool is_lost = false;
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
    map_free(&drafting.by_request);
    map_free(&drafting.by_handle);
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
