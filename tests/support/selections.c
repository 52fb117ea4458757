#include "tests/support/selections.h"

#include "index/query/query.h"
#include "tests/support/check.h"
#include "tests/support/writers/trace_writer.h"

#include <inttypes.h>

static ticks pick_time(struct rng *rng, const struct trace *trace) {
    uint32_t lane = rng_below(rng, trace->definitions->lanes.count);
    size_t leaves = tree_leaf_count(index_tree(trace->index, lane));
    struct range all = trace_range(trace);
    if (leaves == 0 || rng_percent(rng, 20))
        return all.begin + (ticks)((uint128)rng_bits(rng) * range_length(all) >> 64);
    struct query *query = query_open(trace->index, NULL);
    const struct decoded_leaf *decoded = query_decode(query, lane, rng_below(rng, leaves));
    ticks time = decoded->steps[rng_below(rng, decoded->count)].time;
    query_close(query);
    return time;
}

struct selection pick_selection(struct rng *rng, const struct trace *trace) {
    ticks a = pick_time(rng, trace);
    ticks b = pick_time(rng, trace);
    struct selection selection = {.window = {SMALLER(a, b), LARGER(a, b) + (a == b)}};
    uint32_t ranks = (uint32_t)trace->definitions->ranks.count;
    if (rng_percent(rng, 40)) {
        selection.ranks.count = 1;
        selection.ranks.runs[0] =
            (struct rank_run){rng_below(rng, SMALLER(ranks, 2)), ranks - 1, 1 + rng_below(rng, 2)};
    }
    return selection;
}

static bool chosen(const void *salt, uint64_t value) {
    struct rng rng = {*(const uint64_t *)salt + value};
    return rng_percent(&rng, 65);
}

static bool keeps_region(const void *salt, const struct call_facts *call) {
    return chosen(salt, call->region);
}

static bool keeps_duration(const void *salt, const struct call_facts *call) {
    return chosen(salt, call->duration);
}

static bool keeps_message(const void *salt, const struct message *message) {
    return chosen(salt, message->bytes + message->received - message->sent);
}

struct trace *pick_filtered(struct rng *rng, const struct trace *whole) {
    uint64_t salt = rng_bits(rng);
    bool by_duration = rng_percent(rng, 40);
    struct filter_predicate predicate = {
        .context = &salt,
        .keeps_call = by_duration ? keeps_duration : keeps_region,
        .needs_durations = by_duration,
        .keeps_message = keeps_message,
    };
    struct error error;
    struct trace *filtered = trace_filter(whole, &predicate, NULL, &error);
    check(filtered);
    return filtered;
}

enum { TANGLED_RANKS = 3, TANGLED_REQUESTS = 6, TANGLED_STEPS = 900 };
enum request_state { REQUEST_FREE, REQUEST_SENDING, REQUEST_RECEIVING };

static void write_tangled_record(struct rng *rng, OTF2_EvtWriter *out, ticks time,
                                 enum request_state *requests) {
    uint32_t request = rng_below(rng, TANGLED_REQUESTS);
    uint32_t peer = rng_below(rng, TANGLED_RANKS);
    uint32_t tag = rng_below(rng, 2);
    uint64_t bytes = rng_below(rng, 1000);
    enum request_state state = requests[request];
    bool sends = rng_percent(rng, 50);
    if (rng_percent(rng, 20)) {
        (sends ? OTF2_EvtWriter_MpiSend : OTF2_EvtWriter_MpiRecv)(out, NULL, time, peer, COMM_WORLD,
                                                                  tag, bytes);
        return;
    }
    if (state != REQUEST_FREE && rng_percent(rng, 20)) {
        OTF2_EvtWriter_MpiRequestTest(out, NULL, time, request);
        return;
    }
    requests[request] = REQUEST_FREE;
    if (state == REQUEST_FREE && sends) {
        OTF2_EvtWriter_MpiIsend(out, NULL, time, peer, COMM_WORLD, tag, bytes, request);
        requests[request] = REQUEST_SENDING;
    } else if (state == REQUEST_FREE) {
        OTF2_EvtWriter_MpiIrecvRequest(out, NULL, time, request);
        requests[request] = REQUEST_RECEIVING;
    } else if (rng_percent(rng, 5)) {
        OTF2_EvtWriter_MpiRequestCancelled(out, NULL, time, request);
    } else if (state == REQUEST_SENDING) {
        OTF2_EvtWriter_MpiIsendComplete(out, NULL, time, request);
    } else {
        OTF2_EvtWriter_MpiIrecv(out, NULL, time, peer, COMM_WORLD, tag, bytes, request);
    }
}

struct trace *load_tangled_messages(struct rng *rng) {
    struct trace_writer *writer = trace_writer_new(TANGLED_RANKS);
    for (uint32_t rank = 0; rank < TANGLED_RANKS; rank++) {
        uint32_t threads[] = {rank, trace_writer_thread(writer, rank)};
        enum request_state requests[TANGLED_REQUESTS] = {0};
        ticks time = 1;
        for (int step = 0; step < TANGLED_STEPS; step++, time++) {
            uint32_t thread = threads[rng_percent(rng, 20 * rank)];
            trace_writer_enter(writer, thread, time, "MPI_Waitall");
            for (uint32_t records = rng_below(rng, 4); records > 0; records--)
                write_tangled_record(rng, trace_writer_events(writer, thread), time, requests);
            trace_writer_leave(writer, thread, time, "MPI_Waitall");
        }
    }
    return trace_writer_load(writer);
}

void for_each_tangle(uint64_t seeds, void (*visit)(struct rng *rng, const struct trace *trace)) {
    for (uint64_t seed = 1; seed <= seeds; seed++) {
        check_context("seed %" PRIu64, seed);
        struct rng rng = {seed};
        struct trace *trace = load_tangled_messages(&rng);
        visit(&rng, trace);
        trace_close(trace);
    }
}

message_array messages_within(const struct trace *trace, const struct selection *selection) {
    const struct definitions *definitions = trace->definitions;
    message_array messages = {0};
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++) {
        struct message_reader reader = message_reader_at(index_messages(trace->index, lane), 0);
        for (struct message message; message_read(&reader, &message);)
            if (message.matched && range_holds(selection->window, message.sent) &&
                range_holds(selection->window, message.received) &&
                rank_set_holds(&selection->ranks, rank_of(definitions, message.sender)) &&
                rank_set_holds(&selection->ranks, rank_of(definitions, message.receiver)))
                array_push(&messages, message);
    }
    return messages;
}
