#include "analysis/mpi/blocked_lane.h"

#include "index/mpi/message_queries.h"
#include "otf2/events/fields.h"
#include "report/lanes.h"

/* In place of a peer: the record's message does not pass the filter. */
#define FILTERED_OUT (NONE - 1)

enum { REQUESTS_PER_GENERATION = 1 << 16 };

/* Some producers never record that a request ends, so the oldest are forgotten. */
struct request_peers {
    struct map young;
    struct map old;
};

static void remember(struct request_peers *requests, uint64_t request, uint32_t peer) {
    if (requests->young.count == REQUESTS_PER_GENERATION) {
        map_free(&requests->old);
        *requests = (struct request_peers){.old = requests->young};
    }
    map_put(&requests->young, request, peer);
}

static uint64_t take(struct request_peers *requests, uint64_t request) {
    uint64_t young = map_remove(&requests->young, request);
    uint64_t old = map_remove(&requests->old, request);
    return young != MAP_ABSENT ? young : old;
}

static void forget_all(struct request_peers *requests) {
    map_free(&requests->young);
    map_free(&requests->old);
}

struct open_call {
    uint32_t depth; /* 0 while there is none. */
    uint32_t peer;
    ticks begin;
    bool is_point_to_point;
    bool completes_collective;
};

struct lane_scan {
    const struct blocked_scope *scope;
    struct query *query;
    uint32_t lane;
    position start;
    struct open_call call;
    struct request_peers requests;
    blocked_pairs pairs;
    struct map pair_by_peer;

    /* Requests from before the start are looked for only when one of them completes. */
    position unread; /* The last step that this search has not seen. */
    uint64_t wanted;
    struct request_peers earlier;
    struct request_peers earlier_completed;
};

static bool is_other_message(void *context, const struct message *message) {
    const struct message_event *record = context;
    bool sends = record->kind == EVENT_SEND || record->kind == EVENT_SEND_START;
    bool is_on_time = sends ? message->sent == record->time
                            : message->matched && message->received == record->time;
    return !is_on_time || message->tag != record->tag ||
           message->communicator != record->communicator;
}

static bool has_message(const struct index *index, struct message_event record) {
    const struct definitions *definitions = index->definitions;
    const struct rank *peer = process_of(definitions, record.peer);
    uint32_t last_lane = peer->first_lane + peer->lane_count - 1;
    struct range instant = {record.time, record.time + 1};
    if (record.kind == EVENT_SEND || record.kind == EVENT_SEND_START)
        return !messages_in_flight(index_messages(index, record.lane), instant, peer->first_lane,
                                   last_lane, is_other_message, &record);
    for (uint32_t sender = peer->first_lane; sender <= last_lane; sender++)
        if (!messages_in_flight(index_messages(index, sender), instant, record.lane, record.lane,
                                is_other_message, &record))
            return true;
    return false;
}

static uint32_t named_peer(const struct lane_scan *scan, const struct message_event *record) {
    const struct index *index = scan->query->index;
    if (record->peer == NONE)
        return NONE;
    if (scan->scope->filters_messages && !has_message(index, *record) &&
        has_message(index->unfiltered, *record))
        return FILTERED_OUT;
    return rank_of(index->definitions, record->peer);
}

static bool may_hold_mpi(void *context, const struct tree_node *node) {
    const struct lane_scan *scan = context;
    return part_may_show(scan->query->index->paths, node, &scan->scope->calls.mpi);
}

static bool starts_wanted(void *context, const struct decoded_leaf *decoded, size_t step) {
    struct lane_scan *scan = context;
    const struct event *event = &decoded->batch.events[step];
    struct message_event record;
    if (step >= decoded->batch.count ||
        (event->kind != EVENT_SEND_START && event->kind != EVENT_SEND_COMPLETE) ||
        !read_message(&decoded->batch, event, &record))
        return false;
    if (event->kind == EVENT_SEND_COMPLETE) {
        remember(&scan->earlier_completed, record.request, 0);
        return false;
    }
    if (take(&scan->earlier_completed, record.request) != MAP_ABSENT)
        return false;
    uint64_t later = take(&scan->earlier, record.request);
    remember(&scan->earlier, record.request,
             later != MAP_ABSENT ? (uint32_t)later : named_peer(scan, &record));
    return record.request == scan->wanted;
}

static uint32_t peer_of_request(struct lane_scan *scan, uint64_t request) {
    uint64_t peer = take(&scan->requests, request);
    if (peer == MAP_ABSENT)
        peer = take(&scan->earlier, request);
    if (peer != MAP_ABSENT || scan->unread == NO_POSITION)
        return (uint32_t)peer;
    struct query *side_query =
        query_open(index_unfiltered(scan->query->index), scan->query->cancel);
    scan->wanted = request;
    position found = query_search(side_query, scan->lane, scan->unread, BACKWARD,
                                  &(struct search){may_hold_mpi, starts_wanted, scan});
    scan->unread = found == NO_POSITION || found == 0 ? NO_POSITION : found - 1;
    query_close(side_query);
    return (uint32_t)take(&scan->earlier, request);
}

static void follow_record(struct lane_scan *scan, const struct batch *batch,
                          const struct event *event) {
    struct message_event record;
    uint32_t peer = NONE;
    switch (event->kind) {
    case EVENT_SEND_START:
        if (read_message(batch, event, &record))
            remember(&scan->requests, record.request, named_peer(scan, &record));
        return;
    case EVENT_SEND_COMPLETE:
        if (read_message(batch, event, &record))
            peer = peer_of_request(scan, record.request);
        break;
    case EVENT_SEND:
    case EVENT_RECEIVE:
    case EVENT_RECEIVE_COMPLETE:
    case EVENT_PROBE:
        if (read_message(batch, event, &record))
            peer = named_peer(scan, &record);
        break;
    case EVENT_PROBED_RECEIVE:
    case EVENT_PROBED_COMPLETE:
        break;
    case EVENT_COLLECTIVE_COMPLETE:
        scan->call.completes_collective = true;
        return;
    default:
        return;
    }
    scan->call.is_point_to_point = true;
    if (peer < FILTERED_OUT || scan->call.peer == NONE)
        scan->call.peer = peer;
}

static void end_call(struct lane_scan *scan, ticks end) {
    const struct open_call *call = &scan->call;
    struct range window = scan->scope->window;
    scan->call.depth = 0;
    ticks time = range_overlap((struct range){call->begin, end}, window);
    if (!call->is_point_to_point || call->peer == FILTERED_OUT ||
        (call->peer == NONE && call->completes_collective) ||
        (time == 0 && !range_holds(window, call->begin)))
        return;
    ticks begin = LARGER(call->begin, window.begin);
    struct blocked_pair pair = {.rank = rank_of(scan->query->index->definitions, scan->lane),
                                .peer = call->peer,
                                .calls = 1,
                                .time = time,
                                .longest = {begin, begin + time},
                                .longest_lane = scan->lane};
    uint32_t known = map_index(&scan->pair_by_peer, pair.peer);
    if (known < scan->pairs.count) {
        blocked_merge(&scan->pairs.items[known], &pair);
        return;
    }
    map_put(&scan->pair_by_peer, pair.peer, scan->pairs.count);
    array_push(&scan->pairs, pair);
}

static void begin_call(struct lane_scan *scan, const struct step *step) {
    const struct blocking_calls *calls = &scan->scope->calls;
    const struct paths *paths = scan->query->index->paths;
    uint32_t frame = outermost_mpi_frame(calls, paths, step->path);
    if (frame == PATH_ROOT)
        return;
    const struct region *regions = scan->query->index->definitions->regions.items;
    enum blocking blocking = regions[paths_get(paths, frame)->region].mpi.blocking;
    scan->call = (struct open_call){.depth = paths_get(paths, frame)->depth,
                                    .peer = NONE,
                                    .begin = step->time,
                                    .is_point_to_point = blocking_is_point_to_point(blocking)};
}

static enum visit scan_part(void *context, const struct tree_node *node) {
    struct lane_scan *scan = context;
    bool is_between_calls = scan->call.depth == 0;
    if (cancelled(scan->query->cancel) ||
        (is_between_calls && node->range.begin >= scan->scope->window.end))
        return VISIT_STOP;
    if (is_between_calls && !may_hold_mpi(scan, node))
        return VISIT_NEXT;
    if (!node->is_leaf)
        return VISIT_DESCEND;
    const struct decoded_leaf *decoded = query_decode(scan->query, scan->lane, node->first_leaf);
    bool is_first = node->first_leaf == scan->start / POSITIONS_PER_LEAF;
    for (size_t i = is_first ? scan->start % POSITIONS_PER_LEAF : 0; i < decoded->count; i++) {
        const struct step *step = &decoded->steps[i];
        if (step->kept < scan->call.depth)
            end_call(scan, step->time);
        if (step->entered > 0 && scan->call.depth == 0)
            begin_call(scan, step);
        if (i < decoded->batch.count && !event_moves_stack(decoded->batch.events[i].kind))
            follow_record(scan, &decoded->batch, &decoded->batch.events[i]);
    }
    return VISIT_NEXT;
}

/* A call that reaches into the window may have its record before it. */
static position first_step(struct query *query, uint32_t lane, const struct blocked_scope *scope) {
    const struct paths *paths = query->index->paths;
    position before = query_step_before(query, lane, scope->window.begin);
    if (before == NO_POSITION)
        return 0;
    uint32_t path = query->decoded.steps[before % POSITIONS_PER_LEAF].path;
    uint32_t frame = outermost_mpi_frame(&scope->calls, paths, path);
    struct call call;
    if (frame != PATH_ROOT &&
        call_after_step(query, lane, before, paths_get(paths, frame)->depth, &call))
        return call.enter;
    return before + 1;
}

blocked_pairs blocked_in_lane(struct query *query, uint32_t lane,
                              const struct blocked_scope *scope) {
    struct lane_scan scan = {.scope = scope, .query = query, .lane = lane};
    scan.start = first_step(query, lane, scope);
    scan.unread = scan.start > 0 ? scan.start - 1 : NO_POSITION;
    /* The whole tree decides what to skip: a hidden MPI_Isend still names its request's peer. */
    tree_visit(index_tree(index_unfiltered(query->index), lane), scan.start / POSITIONS_PER_LEAF,
               SIZE_MAX, FORWARD, scan_part, &scan);
    forget_all(&scan.requests);
    forget_all(&scan.earlier);
    forget_all(&scan.earlier_completed);
    map_free(&scan.pair_by_peer);
    return scan.pairs;
}
