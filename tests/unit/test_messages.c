/* Matching sends with receives: known answers, and seeded traffic against brute force. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/rng.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/trace_writer.h"

#define UNMATCHED UINT64_MAX

struct expected {
    ticks sent;
    ticks received;
    uint64_t receiver; /* A location. */
};

static void check_sends(const struct trace *trace, uint64_t sender, const struct expected *expected,
                        size_t count) {
    const struct message_list *list = index_messages(trace->index, lane_at_location(trace, sender));
    check_equal(list->count, count);
    struct message_reader reader = message_reader_at(list, 0);
    for (size_t i = 0; i < count; i++) {
        struct message message;
        check(message_read(&reader, &message));
        check_equal(message.sent, expected[i].sent);
        check_equal(message.matched ? message.received : UNMATCHED, expected[i].received);
        check_equal(message.receiver, lane_at_location(trace, expected[i].receiver));
    }
}

#define CHECK_SENDS(trace, sender, ...)                                                            \
    check_sends(trace, sender, (struct expected[]){__VA_ARGS__},                                   \
                COUNT_OF(((struct expected[]){__VA_ARGS__})))

#define WRITE(record, location, ...)                                                               \
    check_equal(                                                                                   \
        OTF2_EvtWriter_Mpi##record(trace_writer_events(writer, location), NULL, __VA_ARGS__), 0)

TEST(messages_overtake_only_with_another_tag) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, 1, 7, 100);
    trace_writer_send(writer, 0, 11, 1, 7, 200);
    trace_writer_send(writer, 0, 12, 1, 8, 300);
    trace_writer_receive(writer, 1, 20, 0, 8, 300);
    trace_writer_receive(writer, 1, 21, 0, 7, 100);
    trace_writer_receive(writer, 1, 22, 0, 7, 200);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {10, 21, 1}, {11, 22, 1}, {12, 20, 1});
    check_equal(trace_message_count(trace), 3);
    close_without_anomalies(trace);
}

TEST(receives_match_in_the_order_posted_not_the_order_completed) {
    struct trace_writer *writer = trace_writer_new(2);
    WRITE(Isend, 0, 10, 1, COMM_WORLD, 0, 8, 1);
    WRITE(Isend, 0, 11, 1, COMM_WORLD, 0, 8, 2);
    trace_writer_send(writer, 0, 12, 1, 0, 8);
    WRITE(IsendComplete, 0, 13, 2);
    WRITE(IrecvRequest, 1, 1, 5);
    WRITE(IrecvRequest, 1, 2, 6);
    trace_writer_receive(writer, 1, 20, 0, 0, 8);
    WRITE(Irecv, 1, 21, 0, COMM_WORLD, 0, 8, 6);
    WRITE(Irecv, 1, 22, 0, COMM_WORLD, 0, 8, 5);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {10, 22, 1}, {11, 21, 1}, {12, 20, 1});
    close_without_anomalies(trace);
}

TEST(peers_are_ranks_of_their_communicator) {
    struct trace_writer *writer = trace_writer_new(4);
    uint32_t reversed = trace_writer_communicator(writer, "reversed", (uint64_t[]){3, 1}, 2, 2);
    uint32_t bridge = trace_writer_communicator(writer, "bridge", (uint64_t[]){0, 1, 3, 2}, 4, 2);
    WRITE(Send, 1, 10, 0, reversed, 0, 8);
    WRITE(Send, 1, 11, 3, COMM_WORLD, 0, 8);
    WRITE(Send, 1, 12, 1, bridge, 0, 8);
    WRITE(Send, 1, 13, 0, COMM_SELF, 0, 8);
    WRITE(Recv, 1, 14, 0, COMM_SELF, 0, 8);
    WRITE(Recv, 3, 20, 1, COMM_WORLD, 0, 8);
    WRITE(Recv, 3, 21, 1, reversed, 0, 8);
    WRITE(Recv, 2, 22, 1, bridge, 0, 8);
    WRITE(Send, 2, 23, 0, bridge, 0, 8);
    WRITE(Recv, 0, 24, 1, bridge, 0, 8);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 1, {10, 21, 3}, {11, 20, 3}, {12, 22, 2}, {13, 14, 1});
    CHECK_SENDS(trace, 2, {23, 24, 0});
    close_without_anomalies(trace);
}

TEST(cancelled_requests_are_no_messages) {
    struct trace_writer *writer = trace_writer_new(2);
    WRITE(Isend, 0, 10, 1, COMM_WORLD, 0, 8, 1);
    WRITE(Isend, 0, 11, 1, COMM_WORLD, 0, 8, 2);
    WRITE(RequestCancelled, 0, 12, 1);
    WRITE(IrecvRequest, 1, 1, 1);
    WRITE(IrecvRequest, 1, 2, 2);
    WRITE(RequestCancelled, 1, 3, 1);
    WRITE(Irecv, 1, 20, 0, COMM_WORLD, 0, 8, 2);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {11, 20, 1});
    close_without_anomalies(trace);
}

/* Neither a freed send nor any of EZTrace's receives has a completion record. */
TEST(a_cancelled_id_means_the_latest_request_that_had_it) {
    struct trace_writer *writer = trace_writer_new(2);
    WRITE(Isend, 0, 10, 1, COMM_WORLD, 0, 8, 1);
    WRITE(IrecvRequest, 0, 11, 1);
    WRITE(RequestCancelled, 0, 12, 1);
    WRITE(IrecvRequest, 0, 13, 2);
    WRITE(Isend, 0, 14, 1, COMM_WORLD, 0, 8, 2);
    WRITE(RequestCancelled, 0, 15, 2);
    WRITE(Isend, 0, 16, 1, COMM_WORLD, 0, 8, 3);
    WRITE(Isend, 0, 17, UINT32_MAX - 1, COMM_WORLD, 0, 8, 3);
    WRITE(RequestCancelled, 0, 18, 3);
    trace_writer_receive(writer, 1, 20, 0, 0, 8);
    trace_writer_receive(writer, 1, 21, 0, 0, 8);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {10, 20, 1}, {16, 21, 1});
    close_without_anomalies(trace);
}

TEST(a_request_may_complete_on_another_thread) {
    struct trace_writer *writer = trace_writer_new(2);
    uint32_t sending = trace_writer_thread(writer, 0);
    uint32_t waiting = trace_writer_thread(writer, 1);
    trace_writer_send(writer, sending, 10, 1, 0, 8);
    trace_writer_send(writer, 0, 11, 1, 0, 8);
    WRITE(IrecvRequest, 1, 1, 9);
    trace_writer_receive(writer, 1, 20, 0, 0, 8);
    WRITE(Irecv, waiting, 30, 0, COMM_WORLD, 0, 8, 9);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, sending, {10, 30, waiting});
    CHECK_SENDS(trace, 0, {11, 20, 1});
    close_without_anomalies(trace);
}

TEST(a_matching_probe_claims_its_message) {
    struct trace_writer *writer = trace_writer_new(2);
    for (ticks time = 10; time < 13; time++)
        trace_writer_send(writer, 0, time, 1, 4, 8);
    const char *folder = trace_writer_finish(writer);
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 20, RAW_PROBE, 0, COMM_WORLD, 4, NO_HANDLE);
    RAW_RECORD(&raw, 21, RAW_PROBE, 0, COMM_WORLD, 4, 70);
    RAW_RECORD(&raw, 22, RAW_PROBE, 0, COMM_WORLD, 4, 71);
    RAW_RECORD(&raw, 23, RAW_IMRECV_REQUEST, 70, 5);
    RAW_RECORD(&raw, 24, RAW_RECEIVE, 0, COMM_WORLD, 4, 8);
    RAW_RECORD(&raw, 25, RAW_MRECV, 71, 8);
    RAW_RECORD(&raw, 26, RAW_IMRECV, 5, 8);
    raw_save(&raw, path_in(folder, "run/1.evt"));
    struct trace *trace = load_trace(folder, 2);
    CHECK_SENDS(trace, 0, {10, 26, 1}, {11, 25, 1}, {12, 24, 1});
    close_without_anomalies(trace);
}

TEST(a_probed_message_is_taken_unless_its_receive_is_cancelled) {
    enum { RAW_CANCELLED = 21 };
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, 1, 4, 8);
    trace_writer_send(writer, 0, 11, 1, 4, 8);
    const char *folder = trace_writer_finish(writer);
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 20, RAW_PROBE, 0, COMM_WORLD, 4, 70);
    RAW_RECORD(&raw, 21, RAW_PROBE, 0, COMM_WORLD, 4, 71);
    RAW_RECORD(&raw, 22, RAW_IMRECV_REQUEST, 71, 5);
    raw_time(&raw, 23);
    raw_bytes(&raw, (char[]){RAW_CANCELLED, 1, 5}, 3, 1);
    RAW_RECORD(&raw, 24, RAW_RECEIVE, 0, COMM_WORLD, 4, 8);
    raw_save(&raw, path_in(folder, "run/1.evt"));
    struct trace *trace = load_trace(folder, 2);
    CHECK_SENDS(trace, 0, {10, 20, 1}, {11, 24, 1});
    close_without_anomalies(trace);
}

/* The last completion has no start, so it takes its place after the blocking receive. */
TEST(a_send_takes_over_the_id_of_an_open_receive) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, 1, 0, 8);
    trace_writer_send(writer, 0, 11, 1, 0, 8);
    WRITE(IrecvRequest, 1, 1, 5);
    WRITE(Isend, 1, 2, UINT32_MAX - 1, COMM_WORLD, 0, 8, 5);
    trace_writer_receive(writer, 1, 20, 0, 0, 8);
    WRITE(Irecv, 1, 21, 0, COMM_WORLD, 0, 8, 5);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {10, 20, 1}, {11, 21, 1});
    close_without_anomalies(trace);
}

TEST(what_has_no_partner_is_counted) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, 1, 1, 8);
    trace_writer_send(writer, 0, 11, 1, 2, 8);
    trace_writer_send(writer, 0, 12, 2, 0, 8);
    WRITE(Send, 0, 13, 1, 99, 0, 8);
    trace_writer_receive(writer, 1, 4, 0, 3, 8);
    trace_writer_receive(writer, 1, 5, 0, 2, 8);
    trace_writer_receive(writer, 1, 6, 1, 2, 8);
    struct trace *trace = trace_writer_load(writer);
    CHECK_SENDS(trace, 0, {10, UNMATCHED, 1}, {11, 5, 1});
    check_equal(anomaly_count(trace, ANOMALY_UNMATCHED_SEND), 1);
    check_equal(anomaly_count(trace, ANOMALY_UNMATCHED_RECEIVE), 2);
    check_equal(anomaly_count(trace, ANOMALY_RECEIVE_BEFORE_SEND), 1);
    check_equal(anomaly_count(trace, ANOMALY_UNKNOWN_PEER), 2);
    trace_close(trace);
}

TEST(mpi_proc_null_is_neither_a_message_nor_an_anomaly) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 10, UINT32_MAX - 1, 0, 8);
    trace_writer_send(writer, 0, 11, UINT32_MAX, 0, 8);
    trace_writer_receive(writer, 0, 12, UINT32_MAX - 1, 0, 8);
    struct trace *trace = trace_writer_load(writer);
    check_sends(trace, 0, NULL, 0);
    close_without_anomalies(trace);
}

/* Seeded traffic. Ranks 0 and 1 have a second thread. */
enum { RANKS = 4, LOCATIONS = RANKS + 2, REQUEST_IDS = 12, OPERATIONS = 24000, SEEDS = 4 };

/* A send or a receive. */
struct end {
    ticks time;
    uint32_t location;
    uint32_t sender;
    uint32_t receiver;
    uint32_t communicator;
    uint32_t tag;
    bool counts; /* Complete if a receive, not cancelled, and not yet paired. */
};

struct request {
    enum { REQUEST_FREE, REQUEST_SENDING, REQUEST_RECEIVING } state;
    size_t end;
};

struct traffic_brute_force {
    struct rng rng;
    struct trace_writer *writer;
    uint32_t reversed;
    ticks time;
    ARRAY(struct end) sends; /* Both in the order of posting. */
    ARRAY(struct end) receives;
    struct request requests[RANKS][REQUEST_IDS];
};

static struct end pick_end(struct traffic_brute_force *brute_force, uint32_t location,
                           bool is_send) {
    uint32_t rank = location % RANKS;
    uint32_t peer = rng_below(&brute_force->rng, RANKS);
    uint32_t communicator = rng_percent(&brute_force->rng, 50) ? COMM_WORLD : brute_force->reversed;
    return (struct end){brute_force->time,
                        location,
                        is_send ? rank : peer,
                        is_send ? peer : rank,
                        communicator,
                        rng_below(&brute_force->rng, 3),
                        true};
}

static uint32_t as_peer(const struct end *end, uint32_t rank) {
    return end->communicator == COMM_WORLD ? rank : RANKS - 1 - rank;
}

static void start_operation(struct traffic_brute_force *brute_force, uint32_t location,
                            uint32_t id) {
    struct trace_writer *writer = brute_force->writer;
    struct request *request = &brute_force->requests[location % RANKS][id];
    bool is_send = rng_percent(&brute_force->rng, 50);
    bool blocks = rng_percent(&brute_force->rng, 40);
    struct end end = pick_end(brute_force, location, is_send);
    uint32_t peer = as_peer(&end, is_send ? end.receiver : end.sender);
    if (is_send && blocks) {
        WRITE(Send, location, end.time, peer, end.communicator, end.tag, 8);
    } else if (is_send) {
        WRITE(Isend, location, end.time, peer, end.communicator, end.tag, 8, id);
        *request = (struct request){REQUEST_SENDING, brute_force->sends.count};
    } else if (blocks) {
        WRITE(Recv, location, end.time, peer, end.communicator, end.tag, 8);
    } else {
        WRITE(IrecvRequest, location, end.time, id);
        *request = (struct request){REQUEST_RECEIVING, brute_force->receives.count};
        end.counts = false;
    }
    if (is_send)
        array_push(&brute_force->sends, end);
    else
        array_push(&brute_force->receives, end);
}

static void finish_operation(struct traffic_brute_force *brute_force, uint32_t location,
                             uint32_t id) {
    struct trace_writer *writer = brute_force->writer;
    struct request *request = &brute_force->requests[location % RANKS][id];
    bool is_send = request->state == REQUEST_SENDING;
    struct end *end =
        &(is_send ? brute_force->sends.items : brute_force->receives.items)[request->end];
    request->state = REQUEST_FREE;
    if (rng_percent(&brute_force->rng, 10)) {
        WRITE(RequestCancelled, location, brute_force->time, id);
        end->counts = false;
    } else if (rng_percent(&brute_force->rng, 5)) {
        WRITE(RequestTest, location, brute_force->time, id); /* Its completion is never recorded. */
    } else if (is_send) {
        WRITE(IsendComplete, location, brute_force->time, id);
    } else {
        *end = pick_end(brute_force, location, false);
        WRITE(Irecv, location, end->time, as_peer(end, end->sender), end->communicator, end->tag, 8,
              id);
    }
}

static struct trace *load_traffic(struct traffic_brute_force *brute_force) {
    brute_force->writer = trace_writer_new(RANKS);
    trace_writer_thread(brute_force->writer, 0);
    trace_writer_thread(brute_force->writer, 1);
    brute_force->reversed = trace_writer_communicator(brute_force->writer, "reversed",
                                                      (uint64_t[]){3, 2, 1, 0}, RANKS, RANKS);
    for (size_t i = 0; i < OPERATIONS; i++) {
        brute_force->time += rng_scale(&brute_force->rng, 1000);
        uint32_t location = rng_below(&brute_force->rng, LOCATIONS);
        uint32_t id = rng_below(&brute_force->rng, REQUEST_IDS);
        if (brute_force->requests[location % RANKS][id].state == REQUEST_FREE)
            start_operation(brute_force, location, id);
        else
            finish_operation(brute_force, location, id);
    }
    return trace_writer_load(brute_force->writer);
}

static struct expected take_first_receive(struct traffic_brute_force *brute_force,
                                          const struct end *send) {
    array_each(receive, &brute_force->receives) {
        if (receive->counts && receive->sender == send->sender && receive->tag == send->tag &&
            receive->receiver == send->receiver && receive->communicator == send->communicator) {
            receive->counts = false;
            return (struct expected){send->time, receive->time, receive->location};
        }
    }
    return (struct expected){send->time, UNMATCHED, send->receiver};
}

static void compare_traffic(uint64_t seed) {
    check_context("seed %llu", (unsigned long long)seed);
    struct traffic_brute_force brute_force = {.rng = {seed}};
    struct trace *trace = load_traffic(&brute_force);
    ARRAY(struct expected) expected[LOCATIONS] = {0};
    uint64_t anomalies[ANOMALY_KINDS] = {0};
    array_each(send, &brute_force.sends) {
        if (!send->counts)
            continue;
        struct expected message = take_first_receive(&brute_force, send);
        anomalies[ANOMALY_UNMATCHED_SEND] += message.received == UNMATCHED;
        anomalies[ANOMALY_RECEIVE_BEFORE_SEND] += message.received < message.sent;
        array_push(&expected[send->location], message);
    }
    array_each(receive, &brute_force.receives)
        anomalies[ANOMALY_UNMATCHED_RECEIVE] += receive->counts;
    for (uint32_t location = 0; location < LOCATIONS; location++) {
        check_sends(trace, location, expected[location].items, expected[location].count);
        array_free(&expected[location]);
    }
    for (enum anomaly_kind kind = 0; kind < ANOMALY_KINDS; kind++)
        check_equal(anomaly_count(trace, kind), anomalies[kind]);
    array_free(&brute_force.sends);
    array_free(&brute_force.receives);
    trace_close(trace);
}

TEST(seeded_traffic_matches_as_by_brute_force) {
    for (uint64_t seed = 1; seed <= SEEDS; seed++)
        compare_traffic(seed);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(messages_overtake_only_with_another_tag),
        cmocka_unit_test(receives_match_in_the_order_posted_not_the_order_completed),
        cmocka_unit_test(peers_are_ranks_of_their_communicator),
        cmocka_unit_test(cancelled_requests_are_no_messages),
        cmocka_unit_test(a_cancelled_id_means_the_latest_request_that_had_it),
        cmocka_unit_test(a_request_may_complete_on_another_thread),
        cmocka_unit_test(a_matching_probe_claims_its_message),
        cmocka_unit_test(a_probed_message_is_taken_unless_its_receive_is_cancelled),
        cmocka_unit_test(a_send_takes_over_the_id_of_an_open_receive),
        cmocka_unit_test(what_has_no_partner_is_counted),
        cmocka_unit_test(mpi_proc_null_is_neither_a_message_nor_an_anomaly),
        cmocka_unit_test(seeded_traffic_matches_as_by_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
