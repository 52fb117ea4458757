/* Non-blocking collectives: known answers, and random traces that mix them with blocking ones. */
#include "index/mpi/collectives.h"
#include "index/query/relations.h"
#include "tests/support/check.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/rng.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

/* Each call lasts from the tick before its record to the tick after. */
static void start(struct trace_writer *writer, uint32_t location, ticks time, uint64_t request) {
    trace_writer_enter(writer, location, time - 1, "MPI_Iallreduce");
    OTF2_EvtWriter_NonBlockingCollectiveRequest(trace_writer_events(writer, location), NULL, time,
                                                request);
    trace_writer_leave(writer, location, time + 1, "MPI_Iallreduce");
}

static void complete(struct trace_writer *writer, uint32_t location, ticks time,
                     uint32_t communicator, uint64_t request) {
    trace_writer_enter(writer, location, time - 1, "MPI_Wait");
    OTF2_EvtWriter_NonBlockingCollectiveComplete(trace_writer_events(writer, location), NULL, time,
                                                 OTF2_COLLECTIVE_OP_ALLREDUCE, communicator, NONE,
                                                 8, 16, request);
    trace_writer_leave(writer, location, time + 1, "MPI_Wait");
}

static void barrier(struct trace_writer *writer, uint32_t location, ticks time,
                    uint32_t communicator) {
    trace_writer_enter(writer, location, time - 1, "MPI_Barrier");
    OTF2_EvtWriter_MpiCollectiveEnd(trace_writer_events(writer, location), NULL, time,
                                    OTF2_COLLECTIVE_OP_BARRIER, communicator, NONE, 0, 0);
    trace_writer_leave(writer, location, time + 1, "MPI_Barrier");
}

static void check_rows(const struct trace *trace, struct range window, const char *wanted) {
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = window}};
    check_csv_rows("collectives", &request, wanted);
}

static struct call call_around(struct query *query, uint32_t lane, ticks time) {
    struct call call;
    check(call_at(query, lane, time, INNERMOST, &call));
    return call;
}

static struct relation only_relation(struct query *query, uint32_t lane, ticks time) {
    struct call call = call_around(query, lane, time);
    relation_list relations = {0};
    collective_relations(query, &call, &relations);
    check(relations.count == 1);
    struct relation relation = relations.items[0];
    array_free(&relations);
    return relation;
}

static struct collective members_at(struct query *query, uint32_t lane, ticks time) {
    struct call call = call_around(query, lane, time);
    struct collective collective;
    check(collective_of_call(query, &call, &collective));
    collective_find_members(query, &call, &collective);
    return collective;
}

static size_t count_members(struct query *query, uint32_t lane, ticks time) {
    struct collective collective = members_at(query, lane, time);
    size_t count = collective.members.count;
    array_free(&collective.members);
    return count;
}

/* Rank 0 has lanes 0 and 1. A tick is a second. */
static struct trace *load_two_rounds(void) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_set_clock(writer, 1);
    uint32_t helper = trace_writer_thread(writer, 0);
    trace_writer_enter(writer, 0, 0, "main");
    start(writer, 0, 10, 5);
    complete(writer, helper, 40, COMM_WORLD, 5);
    start(writer, 0, 50, 5);
    complete(writer, 0, 60, COMM_WORLD, 5);
    trace_writer_leave(writer, 0, 70, "main");
    return trace_writer_load(writer);
}

TEST(the_report_has_the_time_from_start_to_completion) {
    struct trace *trace = load_two_rounds();
    check_rows(trace, ALL_TIME,
               "non-blocking allreduce,MPI_COMM_WORLD,2,16,32,40.000000000,30.000000000\n");
    check_rows(trace, (struct range){20, 25},
               "non-blocking allreduce,MPI_COMM_WORLD,1,8,16,5.000000000,5.000000000\n");
    check_rows(trace, (struct range){40, 50}, "");
    trace_close(trace);
}

TEST(start_and_completion_lead_to_each_other) {
    struct trace *trace = load_two_rounds();
    struct query *query = query_open(trace->index, NULL);
    struct relation forth = only_relation(query, 0, 10);
    assert_string_equal(forth.label, "starts");
    check_contains(forth.text, "allreduce on MPI_COMM_WORLD, outstanding 30");
    struct call call;
    check(call_after_step(query, forth.lane, forth.step, INNERMOST, &call));
    check(call.lane == 1 && call.span.begin == 39);
    struct relation back = only_relation(query, 1, 40);
    assert_string_equal(back.label, "completes");
    check(call_after_step(query, back.lane, back.step, INNERMOST, &call));
    check(call.lane == 0 && call.span.begin == 9);

    relation_list relations = {0};
    call = call_around(query, 0, 30);
    collective_relations(query, &call, &relations);
    check_equal(relations.count, 0);
    check(!collective_of_call(query, &call, &(struct collective){0}));
    query_close(query);
    trace_close(trace);
}

TEST(lost_records_give_no_wrong_members) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_set_clock(writer, 1);
    for (uint32_t rank = 0; rank < 3; rank++) {
        for (uint64_t round = 1; round <= 3; round++) {
            if (rank != 2 || round != 1)
                start(writer, rank, round * 100, round);
            if (rank != 1 || round != 2)
                complete(writer, rank, round * 100 + 10, COMM_WORLD, round);
        }
        barrier(writer, rank, 400, COMM_WORLD);
    }
    struct trace *trace = trace_writer_load(writer);
    struct query *query = query_open(trace->index, NULL);
    check_equal(count_members(query, 0, 100), 2);
    check_equal(count_members(query, 0, 200), 1);
    check_equal(count_members(query, 1, 300), 1);
    check_equal(count_members(query, 0, 400), 3);
    check_equal(only_relation(query, 1, 200).lane, NONE);
    check_equal(only_relation(query, 2, 110).lane, NONE);
    check_rows(trace, ALL_TIME,
               "non-blocking (unfinished),,1,0,0,201.000000000,201.000000000\n"
               "non-blocking allreduce,MPI_COMM_WORLD,8,64,128,70.000000000,10.000000000\n"
               "barrier,MPI_COMM_WORLD,3,0,0,6.000000000,2.000000000\n");
    query_close(query);
    trace_close(trace);
}

enum { RANKS = 3, OPERATIONS = 600, REQUESTS = 6 };

struct part_taken {
    uint32_t location;
    struct range span;
};

struct planned {
    bool blocks;
    uint32_t communicator;
    struct part_taken parts[RANKS];
};

/* Each rank interleaves the communicators and completes its requests in an order of its own. */
static void write_rank(struct rng *rng, struct trace_writer *writer, uint32_t rank,
                       struct planned *plan) {
    const uint32_t threads[] = {rank, trace_writer_thread(writer, rank)};
    struct planned *pending[REQUESTS] = {0};
    size_t next[2] = {0, 1}; /* Even operations are on one communicator, odd ones on the other. */
    ticks time = 10;
    for (size_t done = 0; done < OPERATIONS; time += 4 + rng_below(rng, 20)) {
        uint32_t request = rng_below(rng, REQUESTS);
        uint32_t thread = threads[rng_below(rng, 2)];
        size_t *chosen = &next[rng_below(rng, 2)];
        if (pending[request]) {
            complete(writer, thread, time, pending[request]->communicator, request);
            pending[request]->parts[rank].span.end = time;
            pending[request] = NULL;
            done++;
        } else if (*chosen < OPERATIONS) {
            struct planned *operation = &plan[*chosen];
            *chosen += 2;
            operation->parts[rank] =
                (struct part_taken){operation->blocks ? rank : thread, {time, time}};
            if (operation->blocks) {
                barrier(writer, rank, time, operation->communicator);
                done++;
            } else {
                start(writer, thread, time, request);
                pending[request] = operation;
            }
        }
    }
}

static void compare_operation(struct query *query, const struct trace *trace,
                              const struct planned *operation, uint32_t asking_rank) {
    const struct part_taken *own = &operation->parts[asking_rank];
    uint32_t lane = lane_at_location(trace, own->location);
    struct collective collective = members_at(query, lane, own->span.begin);
    check_equal(collective.members.count, RANKS);
    for (uint32_t rank = 0; rank < RANKS; rank++)
        check_equal(collective.members.items[rank].span.begin + 1,
                    operation->parts[rank].span.begin);
    array_free(&collective.members);
    if (operation->blocks)
        return;
    struct relation forth = only_relation(query, lane, own->span.begin);
    check_equal(forth.time, own->span.end);
    struct relation back = only_relation(query, forth.lane, forth.time);
    check(back.lane == lane && back.time == own->span.begin);
}

static bool add_length(void *sum, const struct nonblocking *collective) {
    *(ticks *)sum += range_length(collective->span);
    return true;
}

static void compare_outstanding(const struct trace *trace, const struct planned *plan,
                                uint32_t rank, struct range window) {
    ticks wanted = 0;
    ticks found = 0;
    for (const struct planned *operation = plan; operation < plan + OPERATIONS; operation++) {
        const struct part_taken *part = &operation->parts[rank];
        if (part->location == rank && range_overlap(part->span, window) > 0)
            wanted += range_length(part->span);
    }
    collectives_outstanding(trace->index, lane_at_location(trace, rank), window, add_length,
                            &found);
    check_equal(found, wanted);
}

TEST(random_mixtures_have_the_planned_members_and_spans) {
    static struct planned plan[OPERATIONS];
    for (uint64_t seed = 1; seed <= 8; seed++) {
        check_context("seed %d", (int)seed);
        struct rng rng = {seed};
        struct trace_writer *writer = trace_writer_new(RANKS);
        uint32_t other =
            trace_writer_communicator(writer, "other", (uint64_t[]){2, 0, 1}, RANKS, RANKS);
        for (size_t i = 0; i < OPERATIONS; i++)
            plan[i] = (struct planned){.blocks = rng_percent(&rng, 30),
                                       .communicator = i % 2 ? other : COMM_WORLD};
        for (uint32_t rank = 0; rank < RANKS; rank++)
            write_rank(&rng, writer, rank, plan);
        struct trace *trace = trace_writer_load(writer);
        struct query *query = query_open(trace->index, NULL);
        for (size_t i = 0; i < OPERATIONS; i++) {
            compare_operation(query, trace, &plan[i], rng_below(&rng, RANKS));
            ticks begin = rng_below(&rng, 15000);
            compare_outstanding(trace, plan, rng_below(&rng, RANKS),
                                (struct range){begin, begin + rng_scale(&rng, 5000)});
        }
        query_close(query);
        trace_close(trace);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_report_has_the_time_from_start_to_completion),
        cmocka_unit_test(start_and_completion_lead_to_each_other),
        cmocka_unit_test(lost_records_give_no_wrong_members),
        cmocka_unit_test(random_mixtures_have_the_planned_members_and_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
