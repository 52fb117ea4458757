/* Side tables are built when they are first asked for, once, and not at all if cancelled. */
#include "index/query/side_tables.h"
#include "tests/support/check.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

#include <sched.h>

enum { RANKS = 3, ASKERS = 4 };

static atomic_uint builds;
static atomic_uint askers_to_come; /* A build does not end before they have. */
static cancel_token *cancel_in_build;

static void note_rank(struct query *query, uint32_t rank, void *entries) {
    builds++;
    while (askers_to_come > 0)
        sched_yield();
    for (uint32_t i = 0; i < query->index->definitions->ranks.items[rank].lane_count; i++)
        ((uint32_t *)entries)[i] = 100 * rank + i + 1;
    if (cancel_in_build)
        *cancel_in_build = true;
}

static const struct side_table numbers = {.entry_size = sizeof(uint32_t), .build = note_rank};

static uint32_t number_of(const struct index *index, const struct side_table *table, uint32_t lane,
                          const cancel_token *cancel) {
    const uint32_t *entry = side_table_entry(index, table, lane, cancel);
    return entry ? *entry : 0;
}

/* Rank 0 has a second thread, so rank 1 begins at lane 2. */
static struct trace *load_three_ranks(void) {
    struct trace_writer *writer = trace_writer_new(RANKS);
    trace_writer_thread(writer, 0);
    for (uint32_t location = 0; location <= RANKS; location++)
        trace_writer_call(writer, location, 0, 10, "work");
    builds = 0;
    return trace_writer_load(writer);
}

static void ask(void *index, size_t job, unsigned worker) {
    (void)worker;
    askers_to_come--;
    if (number_of(index, &numbers, job % 2, NULL) != job % 2 + 1)
        builds += 100;
}

TEST(threads_that_ask_at_once_share_one_build) {
    struct trace *trace = load_three_ranks();
    askers_to_come = ASKERS;
    workers_run(ASKERS, ASKERS, ask, trace->index, NULL);
    check_equal(builds, 1);
    trace_close(trace);
}

TEST(only_the_ranks_that_are_asked_for_are_built) {
    struct trace *trace = load_three_ranks();
    side_table_prepare(trace->index, &numbers, &(struct rank_set){1, {{1, 2, 1}}}, 2, NULL);
    check_equal(number_of(trace->index, &numbers, 2, NULL), 101);
    check_equal(builds, 2);
    struct side_table of_io = numbers;
    of_io.kinds = kind_bit(EVENT_IO);
    check_equal(number_of(trace->index, &of_io, 0, NULL), 0);
    check_equal(builds, 2);
    trace_close(trace);
}

TEST(a_cancelled_build_leaves_nothing_behind) {
    struct trace *trace = load_three_ranks();
    cancel_token cancel = false;
    cancel_in_build = &cancel;
    check_equal(number_of(trace->index, &numbers, 1, &cancel), 0);
    cancel_in_build = NULL;
    check_equal(number_of(trace->index, &numbers, 1, NULL), 2);
    check_equal(builds, 2);
    trace_close(trace);
}

/* A slot that is still free takes this test's table. */
TEST(loading_and_a_profile_pair_no_records) {
    struct trace *trace = load_trace("sample-traces/gpu-jacobi", 2);
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    free(printed_report("profile", &request, FORMAT_CSV));
    struct side_table table = numbers;
    for (table.id = SIDE_IO; table.id <= SIDE_LAUNCHES; table.id++) {
        builds = 0;
        side_table_entry(trace->index, &table, 0, NULL);
        check_equal(builds, 1);
    }
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_that_ask_at_once_share_one_build),
        cmocka_unit_test(only_the_ranks_that_are_asked_for_are_built),
        cmocka_unit_test(a_cancelled_build_leaves_nothing_behind),
        cmocka_unit_test(loading_and_a_profile_pair_no_records),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
