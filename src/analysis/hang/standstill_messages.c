/* Whom the threads wait for that stand in point-to-point calls. */
#include "analysis/hang/standstill_pending.h"

struct linking {
    struct standstill *standstill;
    struct lane_pending *by_lane;
    /* These two are by pair of sender and receiver. NONE as the sender stands for any. */
    struct map posted;
    KEYED(struct untaken_message) untaken;
    struct map has_older_sends; /* By sender, or NONE. */
};

static void read_rank(void *context, size_t rank, struct query *query) {
    const struct linking *linking = context;
    rank_pending_read(query, linking->standstill, (uint32_t)rank, linking->by_lane);
}

static void note_untaken(struct linking *linking, uint64_t pair, struct untaken_message message) {
    struct untaken_message *latest = keyed_at(&linking->untaken, pair, message);
    if (latest->sent < message.sent)
        *latest = message;
}

static void note_lane(struct linking *linking, uint32_t rank, const struct lane_pending *lane) {
    array_each(operation, &lane->operations)
        if (operation->kind == PENDING_RECEIVE)
            map_put(&linking->posted, map_pair(operation->peer, rank), 0);
    array_each(send, &lane->unreceived) {
        struct untaken_message message = {rank, send->tag, send->sent};
        note_untaken(linking, map_pair(rank, send->receiver), message);
        note_untaken(linking, map_pair(NONE, send->receiver), message);
    }
    if (lane->has_older_unreceived) {
        map_put(&linking->has_older_sends, rank, 0);
        map_put(&linking->has_older_sends, NONE, 0);
    }
}

/* Whether the other side has done something that could fit. Tags are not compared, since a pending
 * receive's is not recorded. */
static bool may_be_under_way(const struct linking *linking, uint32_t rank,
                             const struct pending *operation) {
    if (operation->kind == PENDING_SEND)
        return map_get(&linking->posted, map_pair(rank, operation->peer)) != MAP_ABSENT ||
               map_get(&linking->posted, map_pair(NONE, operation->peer)) != MAP_ABSENT;
    return keyed_find(&linking->untaken, map_pair(operation->peer, rank)) ||
           map_get(&linking->has_older_sends, operation->peer) != MAP_ABSENT;
}

/* The peers of the operations that a call may be waiting for. */
struct peers_awaited {
    index_array idle; /* They have done nothing that fits. */
    index_array others;
    size_t operations;
    bool has_delivered;
};

static void add_operation(struct linking *linking, struct stand *stand,
                          const struct pending *operation, struct peers_awaited *peers) {
    peers->operations++;
    peers->has_delivered |= operation->kind == PENDING_DELIVERED;
    stand->is_unknown |= operation->kind == PENDING_UNKNOWN;
    if (operation->kind != PENDING_SEND && operation->kind != PENDING_RECEIVE)
        return;
    bool is_under_way = may_be_under_way(linking, stand->rank, operation);
    stand->may_go_on |= is_under_way;
    if (operation->peer == NONE)
        stand->awaits_any = true;
    else
        array_push(is_under_way ? &peers->others : &peers->idle, operation->peer);

    struct rank_end *end = &linking->standstill->ranks[stand->rank];
    const struct untaken_message *untaken =
        keyed_find(&linking->untaken, map_pair(operation->peer, stand->rank));
    if (operation->kind == PENDING_RECEIVE && !operation->is_request && !end->has_gaps && untaken)
        end->untaken = *untaken;
}

static bool has_own_operations(const struct lane_pending *lane) {
    array_each(operation, &lane->operations)
        if (!operation->is_request)
            return true;
    return false;
}

static void link_stand(struct linking *linking, struct stand *stand) {
    const struct lane_pending *lane = &linking->by_lane[stand->lane];
    enum blocking blocking = stand->kind.blocking;
    bool waits = blocking_is_on_requests(blocking);
    bool takes_requests = waits && !has_own_operations(lane);
    struct peers_awaited peers = {0};
    array_each(operation, &lane->operations)
        if (operation->is_request == takes_requests)
            add_operation(linking, stand, operation, &peers);
    stand->is_unknown |= waits && peers.operations == 0;
    stand->may_go_on |=
        stand->is_unknown || (blocking == BLOCKS_ON_A_REQUEST && peers.has_delivered);

    const struct untaken_message *untaken = &linking->standstill->ranks[stand->rank].untaken;
    stand->has_strange_message =
        untaken->sender != NONE && lane->usual_tag != NONE && untaken->tag != lane->usual_tag;

    /* One idle peer holds up a call that needs all, whatever the others do. */
    bool needs_all = blocking != BLOCKS_ON_A_REQUEST;
    if (needs_all && peers.idle.count > 0) {
        stand->may_go_on &= stand->awaits_any || stand->is_unknown;
    } else {
        array_each(peer, &peers.others)
            array_push(&peers.idle, *peer);
    }
    if (stand->awaits_any && peers.idle.count == 0 && !waits && lane->usual_source != NONE) {
        array_push(&peers.idle, lane->usual_source);
        stand->is_guess = true;
    }
    stand->awaited = standstill_add_set(linking->standstill, peers.idle, needs_all);
    array_free(&peers.others);
}

static bool waits_for_message(const struct stand *stand) {
    return stand->state == STAND_WAITING && blocking_is_point_to_point(stand->kind.blocking);
}

void standstill_link_messages(struct standstill *standstill, const cancel_token *cancel) {
    bool is_needed = false;
    array_each(stand, &standstill->stands)
        is_needed |= waits_for_message(stand);
    if (!is_needed)
        return;
    const struct trace *trace = standstill->trace;
    const struct definitions *definitions = trace->definitions;
    struct linking linking = {.standstill = standstill};
    linking.by_lane = memory_new(definitions->lanes.count, sizeof *linking.by_lane);
    queries_run(index_unfiltered(trace->index), trace->threads, definitions->ranks.count, read_rank,
                &linking, cancel);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        note_lane(&linking, rank_of(definitions, lane), &linking.by_lane[lane]);
    array_each(stand, &standstill->stands)
        if (waits_for_message(stand))
            link_stand(&linking, stand);
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        lane_pending_free(&linking.by_lane[lane]);
    free(linking.by_lane);
    map_free(&linking.posted);
    keyed_free(&linking.untaken);
    map_free(&linking.has_older_sends);
}
