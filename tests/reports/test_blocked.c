/* Time blocked per peer: known answers, random lanes against a list of their calls, and LAMMPS. */
#include "analysis/mpi/blocked.h"
#include "filters/filter.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/rng.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/script.h"

static uint128 time_with_peers(const struct blocked_time *top) {
    uint128 time = 0;
    array_each(pair, &top->pairs)
        time += pair->time;
    return time;
}

static void check_pairs(const struct trace *trace, struct range window, const char *wanted) {
    struct kept_table table = table_keep(
        "blocked", &(struct report_request){.trace = trace,
                                            .selection = &(struct selection){.window = window}});
    buffer text = {0};
    for (size_t row = 0; row < table.rows; row++)
        buffer_format(
            &text, "%d>%d %dx %d;", (int)table_number(&table, row, "rank"),
            table_cell(&table, row, "peer")->absent ? -1 : (int)table_number(&table, row, "peer"),
            (int)table_number(&table, row, "calls"), (int)table_number(&table, row, "time_s"));
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    kept_table_free(&table);
}

static void check_filtered(const struct trace *whole, const struct filter_text *text,
                           const char *wanted) {
    buffer warnings = {0};
    struct filter *filter =
        filter_new(whole->definitions, text, NULL, &warnings, &(struct error){0});
    struct trace *trace =
        trace_filter(whole, predicate_of_filters(filter), NULL, &(struct error){0});
    check_pairs(trace, ALL_TIME, wanted);
    trace_close(trace);
    filter_free(filter);
    array_free(&warnings);
}

static void start_send(struct trace_writer *writer, uint32_t location, ticks time,
                       uint32_t receiver, uint64_t request) {
    trace_writer_enter(writer, location, time, "MPI_Isend");
    OTF2_EvtWriter_MpiIsend(trace_writer_events(writer, location), NULL, time, receiver, COMM_WORLD,
                            2, 8, request);
    trace_writer_leave(writer, location, time + 1, "MPI_Isend");
}

static struct trace *load_known_run(void) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_enter(writer, 0, 0, "mpi_send_");
    trace_writer_enter(writer, 0, 1, "MPI_Send");
    trace_writer_send(writer, 0, 1, 1, 1, 8);
    trace_writer_leave(writer, 0, 9, "MPI_Send");
    trace_writer_leave(writer, 0, 10, "mpi_send_");
    start_send(writer, 0, 10, 2, 5);
    trace_writer_enter(writer, 0, 20, "MPI_Waitall");
    OTF2_EvtWriter_MpiIrecv(trace_writer_events(writer, 0), NULL, 49, 1, COMM_WORLD, 3, 8, 6);
    OTF2_EvtWriter_MpiIsendComplete(trace_writer_events(writer, 0), NULL, 50, 5);
    trace_writer_leave(writer, 0, 50, "MPI_Waitall");
    trace_writer_call(writer, 0, 50, 57, "MPI_Sendrecv");
    trace_writer_call(writer, 0, 60, 90, "MPI_Barrier");
    trace_writer_enter(writer, 1, 0, "MPI_Recv");
    trace_writer_receive(writer, 1, 12, 0, 1, 8);
    trace_writer_leave(writer, 1, 12, "MPI_Recv");
    return trace_writer_load(writer);
}

TEST(a_call_counts_once_for_the_peer_of_its_last_record) {
    struct trace *trace = load_known_run();
    check_pairs(trace, ALL_TIME, "0>2 1x 30;1>0 1x 12;0>1 1x 10;0>-1 1x 7;");
    check_pairs(trace, (struct range){5, 24}, "1>0 1x 7;0>1 1x 5;0>2 1x 4;");
    check_pairs(trace, (struct range){30, 52}, "0>2 1x 20;0>-1 1x 2;");

    struct selection rank_0 = {ALL_TIME, {1, {{0, 0, 1}}}};
    struct blocked_time top =
        blocked_time_top(&(struct report_request){.trace = trace, .selection = &rank_0}, 3);
    check_equal(top.pairs.count, 2);
    check_equal(top.pairs.items[1].peer, 1);
    check_equal(top.total, 47);
    check_equal(time_with_peers(&top), 40);
    array_free(&top.pairs);
    trace_close(trace);
}

/* The main thread never sees its first send end, and then waits for the other thread's. */
TEST(a_send_may_complete_on_another_thread) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_thread(writer, 0);
    struct trace *trace = load_scripts(
        writer, "0 +MPI_Isend isend:1,1 - 30 +MPI_Wait 35 sent:2 - 50 +MPI_Wait 57 sent:1 -",
        "0 +main 60 -", "0 +main 60 -",
        "10 +MPI_Wait 20 sent:1 - +MPI_Isend isend:2,2 - +MPI_Isend isend:1,2 -");
    check_pairs(trace, ALL_TIME, "0>2 2x 12;0>1 1x 10;");
    check_pairs(trace, (struct range){32, 60}, "0>2 2x 10;");
    trace_close(trace);
}

TEST(a_probed_receive_has_the_peer_of_its_probe) {
    enum { RAW_ENTER = 12, RAW_LEAVE };
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_send(writer, 0, 0, 1, 4, 8);
    char region = (char)trace_writer_region(writer, "MPI_Mrecv");
    const char *folder = trace_writer_finish(writer);
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 5, RAW_PROBE, 0, COMM_WORLD, 4, 70);
    raw_time(&raw, 10);
    raw_bytes(&raw, (char[]){RAW_ENTER, 1, region}, 3, 1);
    RAW_RECORD(&raw, 30, RAW_MRECV, 70, 8);
    raw_bytes(&raw, (char[]){RAW_LEAVE, 1, region}, 3, 1);
    raw_save(&raw, path_in(folder, "run/1.evt"));
    struct trace *trace = load_trace(folder, 1);
    check_pairs(trace, (struct range){12, 40}, "1>0 1x 18;");
    check_filtered(trace, &(struct filter_text){.messages = "tag != 4"}, "");
    trace_close(trace);
}

TEST(filters_take_out_calls_and_records) {
    struct trace *trace = load_known_run();
    check_filtered(trace, &(struct filter_text){.only = "MPI_Waitall\n"}, "0>2 1x 30;");
    check_filtered(trace, &(struct filter_text){.messages = "tag != 1"}, "0>2 1x 30;0>-1 1x 7;");
    check_filtered(trace, &(struct filter_text){.messages = "tag != 2"},
                   "0>1 2x 40;1>0 1x 12;0>-1 1x 7;");
    trace_close(trace);
}

enum { RANKS = 3, REQUESTS = 8, NO_PEER = RANKS };

struct known_call {
    uint32_t rank;
    uint32_t peer;
    struct range span;
};

typedef ARRAY(struct known_call) known_calls;

static ticks write_filler(struct trace_writer *writer, struct rng *rng, uint32_t location,
                          ticks now) {
    for (uint32_t left = rng_percent(rng, 4) ? rng_below(rng, 600) : 0; left > 0; left--, now++)
        trace_writer_call(writer, location, now, now + 1, "work");
    return now + rng_below(rng, 3);
}

static ticks write_lane(struct trace_writer *writer, struct rng *rng, uint32_t location,
                        uint32_t rank, known_calls *calls) {
    uint32_t open[REQUESTS] = {0}; /* The receiver, plus one. */
    ticks now = 0;
    for (int i = 0; i < 200; i++) {
        now = write_filler(writer, rng, location, now);
        uint32_t request = rng_below(rng, REQUESTS);
        if (!open[request]) {
            open[request] = 1 + rng_below(rng, RANKS);
            start_send(writer, location, now++, open[request] - 1, request);
            continue;
        }
        struct known_call call = {rank, NO_PEER, {now, now}};
        trace_writer_enter(writer, location, now, "MPI_Waitall");
        for (uint32_t records = rng_below(rng, 3); records > 0; records--) {
            now = write_filler(writer, rng, location, now);
            bool completes = open[request] && rng_percent(rng, 50);
            call.peer = completes ? open[request] - 1 : rng_below(rng, RANKS);
            if (completes) {
                OTF2_EvtWriter_MpiIsendComplete(trace_writer_events(writer, location), NULL, now,
                                                request);
                open[request] = 0;
            } else {
                trace_writer_receive(writer, location, now, call.peer, 0, 8);
            }
        }
        call.span.end = now = write_filler(writer, rng, location, now);
        trace_writer_leave(writer, location, now, "MPI_Waitall");
        array_push(calls, call);
    }
    return now;
}

static void check_window(const struct trace *trace, const known_calls *calls, struct range window) {
    struct blocked_pair wanted[RANKS][RANKS + 1] = {0};
    size_t pairs = 0;
    array_each(call, calls) {
        ticks time = range_overlap(call->span, window);
        if (time > 0 || range_holds(window, call->span.begin)) {
            pairs += wanted[call->rank][call->peer].calls++ == 0;
            wanted[call->rank][call->peer].time += time;
        }
    }
    struct blocked_time found = blocked_time_all(&(struct report_request){
        .trace = trace, .selection = &(struct selection){.window = window}});
    check_equal(found.pairs.count, pairs);
    array_each(pair, &found.pairs) {
        check_equal(pair->calls, wanted[pair->rank][SMALLER(pair->peer, NO_PEER)].calls);
        check_equal(pair->time, wanted[pair->rank][SMALLER(pair->peer, NO_PEER)].time);
    }
    array_free(&found.pairs);
}

TEST(random_windows_agree_with_the_list_of_calls) {
    for (uint64_t seed = 1; seed <= 20; seed++) {
        check_context("seed %d", (int)seed);
        struct rng rng = {seed};
        struct trace_writer *writer = trace_writer_new(RANKS);
        known_calls calls = {0};
        ticks end = write_lane(writer, &rng, trace_writer_thread(writer, 1), 1, &calls);
        for (uint32_t rank = 0; rank < RANKS; rank++)
            write_lane(writer, &rng, rank, rank, &calls);
        struct trace *trace = trace_writer_load(writer);
        check_window(trace, &calls, ALL_TIME);
        for (int i = 0; i < 60; i++) {
            ticks begin = rng_below(&rng, end);
            check_window(trace, &calls, (struct range){begin, begin + rng_scale(&rng, end)});
        }
        array_free(&calls);
        trace_close(trace);
    }
}

TEST(the_peers_of_lammps_add_up_to_its_profile) {
    struct trace *trace = load_trace(real_trace("eztrace/lammps-melt/np4"), 2);
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    struct kept_table profile = table_keep("profile", &request);
    struct blocked_time found = blocked_time_top(&request, 100);
    assert_string_equal(table_text(&profile, 0, "region"), "MPI_Send");
    check_equal(time_with_peers(&found), table_number(&profile, 0, "inclusive_s"));
    check_equal(found.pairs.count, 8);
    check(found.total > time_with_peers(&found));
    array_free(&found.pairs);
    kept_table_free(&profile);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_counts_once_for_the_peer_of_its_last_record),
        cmocka_unit_test(a_send_may_complete_on_another_thread),
        cmocka_unit_test(a_probed_receive_has_the_peer_of_its_probe),
        cmocka_unit_test(filters_take_out_calls_and_records),
        cmocka_unit_test(random_windows_agree_with_the_list_of_calls),
        cmocka_unit_test(the_peers_of_lammps_add_up_to_its_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
