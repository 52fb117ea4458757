/* One-sided transfers: known answers, and random traces against brute force. */
#include "index/mpi/links.h"
#include "tests/support/check.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/rng.h"
#include "tests/support/screen.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/trace_writer.h"

enum { COPIES, WORLD, REVERSED, NOT_DEFINED };

/* Three ranks. A tick is a second. */
static struct trace_writer *window_trace_writer(void) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_set_clock(writer, 1);
    uint32_t reversed = trace_writer_communicator(writer, "reversed", (uint64_t[]){2, 1, 0}, 3, 3);
    OTF2_GlobalDefWriter_WriteRmaWin(trace_writer_global_definitions(writer), WORLD, 0, COMM_WORLD,
                                     0);
    OTF2_GlobalDefWriter_WriteRmaWin(trace_writer_global_definitions(writer), REVERSED, 0, reversed,
                                     0);
    return writer;
}

static void put(OTF2_EvtWriter *events, ticks time, uint32_t target, uint64_t bytes, uint64_t id) {
    OTF2_EvtWriter_RmaPut(events, NULL, time, WORLD, target, bytes, id);
}

static void complete(OTF2_EvtWriter *events, ticks time, uint64_t id) {
    OTF2_EvtWriter_RmaOpCompleteNonBlocking(events, NULL, time, WORLD, id);
}

static void check_report(const struct trace *trace, const char *report, struct selection selection,
                         enum group_by group_by, const char *wanted) {
    struct report_request request = {.trace = trace, .selection = &selection, .group_by = group_by};
    check_csv_rows(report, &request, wanted);
}

static void check_transfers(const struct trace *trace, const char *wanted) {
    check_report(trace, "transfers", (struct selection){.window = ALL_TIME}, GROUP_BY_NONE, wanted);
}

static struct trace *load_fence(void) {
    struct trace_writer *writer = window_trace_writer();
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    trace_writer_call(writer, 0, 0, 10, "compute");
    put(events, 10, 1, 100, 7);
    OTF2_EvtWriter_RmaGet(events, NULL, 12, WORLD, 1, 260, 7);
    trace_writer_enter(writer, 0, 14, "MPI_Fetch_and_op");
    OTF2_EvtWriter_RmaAtomic(events, NULL, 14, REVERSED, 0, 0, 8, 24, 7);
    trace_writer_leave(writer, 0, 15, "MPI_Fetch_and_op");
    complete(events, 20, 7);
    OTF2_EvtWriter_RmaOpCompleteBlocking(events, NULL, 30, REVERSED, 7);
    put(trace_writer_events(writer, 2), 15, 0, 5, 7);
    return trace_writer_load(writer);
}

TEST(a_fence_ends_all_with_its_window_and_id) {
    struct trace *trace = load_fence();
    check_transfers(trace, "0,1,1,1,0,2,360,18.000000000,20\n"
                           "0,2,0,0,1,1,32,16.000000000,2\n"
                           "2,0,1,0,0,1,5,,\n");
    struct selection all = {.window = ALL_TIME};
    check_report(trace, "transfers", all, GROUP_BY_NODE,
                 "host,host,2,1,1,4,397,34.000000000,11.5294117647059\n");
    check_report(trace, "transfers", (struct selection){.window = {12, 14}}, GROUP_BY_NONE,
                 "0,1,0,1,0,1,260,8.000000000,32.5\n");
    check_report(trace, "transfers", (struct selection){ALL_TIME, {1, {{0, 1, 1}}}}, GROUP_BY_NONE,
                 "0,1,1,1,0,2,360,18.000000000,20\n");
    check_report(trace, "matrix", all, GROUP_BY_NONE, "");
    check_report(trace, "messages", all, GROUP_BY_NONE, "");
    trace_close(trace);
}

TEST(the_heat_map_leads_to_a_pairs_slowest_transfer) {
    struct screen *screen = screen_of(load_fence(), 140, 30, NULL);
    screen_command(screen, "view transfers");
    check_shows(screen, "↓ to →");
    check_shows(screen, "360 B");
    screen_type(screen, "j<Enter>");
    check_equal(screen_cursor_time(screen), 14);
    check_shows(screen, "slowest such transfer");
    screen_close(screen);
}

TEST(a_blocking_end_is_for_its_own_thread_and_a_fence_for_all) {
    struct trace_writer *writer = window_trace_writer();
    OTF2_EvtWriter *first = trace_writer_events(writer, 0);
    OTF2_EvtWriter *second = trace_writer_events(writer, trace_writer_thread(writer, 0));
    put(first, 0, 1, 8, 1);
    put(second, 1, 2, 8, 1);
    OTF2_EvtWriter_RmaOpCompleteBlocking(second, NULL, 2, WORLD, 1);
    put(second, 3, 99, 8, 1);
    OTF2_EvtWriter_RmaOpCompleteBlocking(second, NULL, 4, WORLD, 1);
    put(second, 5, 2, 8, 1);
    complete(second, 8, 1);
    struct trace *trace = trace_writer_load(writer);
    check_transfers(trace, "0,1,1,0,0,1,8,8.000000000,1\n0,2,2,0,0,2,16,4.000000000,4\n");
    trace_close(trace);
}

TEST(copies_and_unknown_targets_are_left_out) {
    struct trace_writer *writer = window_trace_writer();
    uint32_t stream = trace_writer_stream(writer, 0);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    trace_writer_copy_begin(writer, stream, 0, REGION_COPY_TO_HOST, 64);
    trace_writer_copy_end(writer, stream, 9);
    OTF2_EvtWriter_RmaPut(events, NULL, 1, COPIES, stream, 64, 1);
    OTF2_EvtWriter_RmaPut(events, NULL, 2, NOT_DEFINED, 1, 64, 1);
    put(events, 3, 3, 64, 1);
    put(events, 4, (uint32_t)-2, 64, 1);
    put(events, 5, 1, OTF2_UNDEFINED_UINT64, 1);
    complete(events, 6, 2);
    struct trace *trace = trace_writer_load(writer);
    check_transfers(trace, "0,1,1,0,0,1,0,,\n");
    check_equal(anomaly_count(trace, ANOMALY_UNKNOWN_PEER), 2);
    trace_close(trace);
}

TEST(corrupt_records_are_counted_and_passed_over) {
    enum { PUT = 46, COMPLETE = 49, FLUSH = 10, COLLECTIVE_COMPLETE = 86 };
    const char *folder = trace_writer_finish(window_trace_writer());
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 1, PUT, WORLD, 1);
    RAW_RECORD(&raw, 2, PUT, WORLD, 1, 6, 9);
    RAW_RECORD(&raw, 3, COMPLETE, WORLD);
    RAW_RECORD(&raw, 4, COMPLETE, WORLD, 9);
    RAW_RECORD(&raw, 5, FLUSH, 0);
    RAW_RECORD(&raw, 6, COLLECTIVE_COMPLETE, 0);
    char *path = string_format("%s/run/0.evt", folder);
    raw_save(&raw, path);
    free(path);
    struct trace *trace = load_trace(folder, 2);
    check_transfers(trace, "0,1,1,0,0,1,6,2.000000000,3\n");
    check_equal(anomaly_count(trace, ANOMALY_CORRUPT_FIELDS), 4);
    trace_close(trace);
}

TEST(shmem_numbers_ranks_and_targets_by_processing_element) {
    enum { UNIVERSE = 100, ACTIVE_SET };
    struct trace_writer *trace_writer = trace_writer_new(0);
    OTF2_GlobalDefWriter *writer = trace_writer_global_definitions(trace_writer);
    for (uint32_t process = 0; process < 3; process++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(writer, process, 0,
                                                OTF2_LOCATION_GROUP_TYPE_PROCESS, 0, NONE);
        trace_writer_thread(trace_writer, process);
    }
    OTF2_GlobalDefWriter_WriteGroup(writer, UNIVERSE, 0, OTF2_GROUP_TYPE_COMM_LOCATIONS,
                                    OTF2_PARADIGM_SHMEM, 0, 3, (uint64_t[]){1, 2, 0});
    OTF2_GlobalDefWriter_WriteGroup(writer, ACTIVE_SET, 0, OTF2_GROUP_TYPE_COMM_GROUP,
                                    OTF2_PARADIGM_SHMEM, OTF2_GROUP_FLAG_GLOBAL_MEMBERS, 2,
                                    (uint64_t[]){1, 2});
    OTF2_GlobalDefWriter_WriteComm(writer, ACTIVE_SET, 0, ACTIVE_SET, NONE, 0);
    OTF2_GlobalDefWriter_WriteRmaWin(writer, WORLD, 0, ACTIVE_SET, 0);
    put(trace_writer_events(trace_writer, 0), 1, 1, 8, 0);
    struct trace *trace = trace_writer_load(trace_writer);
    check_transfers(trace, "2,1,1,0,0,1,8,,\n");
    trace_close(trace);
}

enum { THREADS = 3, RANDOM_RECORDS = 60000 };

struct operation {
    struct message link;
    uint32_t window;
    uint64_t id;
};

struct simulation {
    ARRAY(struct operation) all; /* Of rank 0, whose threads are lanes 0 to THREADS - 1. */
    index_array open;
};

static void simulate_end(struct simulation *simulation, struct operation end, bool blocks) {
    bool own_only = false;
    array_each(open, &simulation->open) {
        const struct operation *operation = &simulation->all.items[*open];
        own_only |= blocks && operation->window == end.window && operation->id == end.id &&
                    operation->link.sender == end.link.sender;
    }
    size_t kept = 0;
    array_each(open, &simulation->open) {
        struct operation *operation = &simulation->all.items[*open];
        operation->link.matched = operation->window == end.window && operation->id == end.id &&
                                  (!own_only || operation->link.sender == end.link.sender);
        if (operation->link.matched)
            operation->link.received = end.link.sent;
        else
            simulation->open.items[kept++] = *open;
    }
    simulation->open.count = kept;
}

/* The rare ids stay outstanding while thousands of others pass. */
static void write_random_record(struct rng *rng, OTF2_EvtWriter *const *writers, ticks time,
                                struct simulation *simulation) {
    bool ends = rng_percent(rng, 40);
    bool rare = rng_below(rng, ends ? 8000 : 500) == 0;
    uint32_t target = 1 + rng_below(rng, 2);
    struct operation next = {.link = {time, time, rng_scale(rng, 1 << 20), rng_below(rng, THREADS),
                                      THREADS - 1 + target, .tag = rng_below(rng, 3)},
                             .window = WORLD + rng_below(rng, 2),
                             .id = rare ? 100 : rng_below(rng, 6)};
    OTF2_EvtWriter *events = writers[next.link.sender];
    uint32_t remote = next.window == WORLD ? target : 2 - target;
    if (ends) {
        bool blocks = rng_percent(rng, 50);
        (blocks ? OTF2_EvtWriter_RmaOpCompleteBlocking : OTF2_EvtWriter_RmaOpCompleteNonBlocking)(
            events, NULL, time, next.window, next.id);
        simulate_end(simulation, next, blocks);
        return;
    }
    if (next.link.tag == LINK_ATOMIC)
        OTF2_EvtWriter_RmaAtomic(events, NULL, time, next.window, remote, 0, next.link.bytes - 1, 1,
                                 next.id);
    else
        (next.link.tag == LINK_PUT ? OTF2_EvtWriter_RmaPut : OTF2_EvtWriter_RmaGet)(
            events, NULL, time, next.window, remote, next.link.bytes, next.id);
    array_push(&simulation->open, (uint32_t)simulation->all.count);
    array_push(&simulation->all, next);
}

/* Returns how many ended only after over half of the trace. */
static size_t compare_links(const struct trace *trace, const struct simulation *simulation) {
    struct message_reader readers[THREADS];
    struct message link;
    size_t late = 0;
    for (uint32_t lane = 0; lane < THREADS; lane++)
        readers[lane] = message_reader_at(index_links(trace->index, lane, LINKS_ONE_SIDED), 0);
    array_each(wanted, &simulation->all) {
        check(message_read(&readers[wanted->link.sender], &link));
        check_equal(link.sent, wanted->link.sent);
        check_equal(link.received, wanted->link.received);
        check_equal(link.matched, wanted->link.matched);
        check_equal(link.receiver, wanted->link.receiver);
        check_equal(link.bytes, wanted->link.bytes);
        check_equal(link.tag, wanted->link.tag);
        late += link.received - link.sent > RANDOM_RECORDS / 2;
    }
    for (uint32_t lane = 0; lane < THREADS; lane++)
        check(!message_read(&readers[lane], &link));
    return late;
}

TEST(random_operations_pair_as_by_brute_force) {
    size_t late = 0;
    for (uint64_t seed = 1; seed <= 12; seed++) {
        check_context("seed %d", (int)seed);
        struct rng rng = {seed};
        struct trace_writer *writer = window_trace_writer();
        OTF2_EvtWriter *writers[THREADS];
        for (uint32_t thread = 0; thread < THREADS; thread++)
            writers[thread] =
                trace_writer_events(writer, thread ? trace_writer_thread(writer, 0) : 0);
        struct simulation simulation = {0};
        for (ticks time = 1; time <= RANDOM_RECORDS; time++)
            write_random_record(&rng, writers, time, &simulation);
        struct trace *trace = trace_writer_load(writer);
        late += compare_links(trace, &simulation);
        array_free(&simulation.all);
        array_free(&simulation.open);
        trace_close(trace);
    }
    check(late > 10);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_fence_ends_all_with_its_window_and_id),
        cmocka_unit_test(the_heat_map_leads_to_a_pairs_slowest_transfer),
        cmocka_unit_test(a_blocking_end_is_for_its_own_thread_and_a_fence_for_all),
        cmocka_unit_test(copies_and_unknown_targets_are_left_out),
        cmocka_unit_test(corrupt_records_are_counted_and_passed_over),
        cmocka_unit_test(shmem_numbers_ranks_and_targets_by_processing_element),
        cmocka_unit_test(random_operations_pair_as_by_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
