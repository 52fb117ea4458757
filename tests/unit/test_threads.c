/* Forks, pthreads and locks, on traces with known answers. */
#include "base/text/text.h"
#include "index/query/relations.h"
#include "index/threads/fork_context.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_filter.h"
#include "tests/support/tables.h"
#include "tests/support/writers/thread_writer.h"

enum { OUTER_TEAM = FIRST_TEAM, INNER_TEAM };
static const char parallel[] = "!$omp parallel";
static const char nested[] = "!$omp parallel inner";

/* The figures are these columns of each row, with spaces between, and a line for each row. */
static void check_rows(const struct trace *trace, const char *report, struct range window,
                       const char *const *columns, const char *wanted) {
    struct kept_table table =
        table_keep(report, &(struct report_request){
                               .trace = trace, .selection = &(struct selection){.window = window}});
    buffer text = {0};
    for (size_t row = 0; row < table.rows; row++) {
        buffer_add(&text, table_text(&table, row, columns[0]));
        for (const char *const *column = columns + 1; *column; column++)
            buffer_format(&text, " %llu", (unsigned long long)table_number(&table, row, *column));
        buffer_add(&text, "\n");
    }
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    kept_table_free(&table);
}

static void check_tree(const struct trace *trace, struct range window, const char *wanted) {
    check_rows(trace, "calltree", window,
               (const char *[]){"path", "calls", "inclusive_s", "exclusive_s", NULL}, wanted);
}

/* Of the innermost call at a time. Each ends in the other lane, its time, and the call there. */
static void check_relations(const struct trace *trace, uint32_t lane, ticks time,
                            const char *wanted) {
    struct query *query = query_open(trace->index, NULL);
    struct call call;
    relation_list relations = {0};
    buffer text = {0};
    check(call_at(query, lane, time, INNERMOST, &call));
    thread_relations(query, &call, &relations);
    array_each(relation, &relations) {
        buffer_format(&text, "%s %s", relation->label, relation->text);
        if (relation->lane != NONE) {
            check(call_after_step(query, relation->lane, relation->step, INNERMOST, &call));
            uint32_t region = paths_get(trace->index->paths, call.path)->region;
            buffer_format(&text, " @%u %llu %s", relation->lane, (unsigned long long)relation->time,
                          trace->definitions->regions.items[region].name);
        }
        buffer_add(&text, "\n");
    }
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    array_free(&relations);
    query_close(query);
}

static void write_member(struct trace_writer *writer, uint32_t thread, struct range span,
                         uint32_t team, const char *region) {
    trace_writer_team_enter(writer, thread, span.begin, team, region);
    trace_writer_team_leave(writer, thread, span.end, team, region);
}

/* One region is forked from `setup` and from `solve`; in the second, the worker forks again. */
static struct trace *two_forks(void) {
    struct trace_writer *writer = trace_writer_new_threaded(3);
    trace_writer_team(writer, OUTER_TEAM, (uint64_t[]){0, 1}, 2);
    trace_writer_team(writer, INNER_TEAM, (uint64_t[]){1, 2}, 2);
    trace_writer_enter(writer, 0, 0, "main");
    for (ticks start = 100; start <= 300; start += 200) {
        const char *caller = start == 100 ? "setup" : "solve";
        trace_writer_enter(writer, 0, start, caller);
        trace_writer_fork(writer, 0, start + 10);
        write_member(writer, 0, (struct range){start + 12, start + 80}, OUTER_TEAM, parallel);
        trace_writer_join(writer, 0, start + 95);
        trace_writer_leave(writer, 0, start + 100, caller);
    }
    trace_writer_leave(writer, 0, 500, "main");
    write_member(writer, 1, (struct range){115, 150}, OUTER_TEAM, parallel);
    trace_writer_team_enter(writer, 1, 317, OUTER_TEAM, parallel);
    trace_writer_fork(writer, 1, 320);
    write_member(writer, 1, (struct range){330, 350}, INNER_TEAM, nested);
    trace_writer_join(writer, 1, 360);
    trace_writer_team_leave(writer, 1, 390, OUTER_TEAM, parallel);
    write_member(writer, 2, (struct range){325, 355}, INNER_TEAM, nested);
    return trace_writer_load(writer);
}

TEST(a_region_forked_from_two_paths_splits_exactly) {
    struct trace *trace = two_forks();
    check_tree(trace, ALL_TIME,
               "main 1 638 300\n"
               "main > solve 1 203 32\n"
               "main > solve > !$omp parallel 2 171 121\n"
               "main > solve > !$omp parallel > !$omp parallel inner 2 50 50\n"
               "main > setup 1 135 32\n"
               "main > setup > !$omp parallel 2 103 103\n");
    check_rows(trace, "profile", ALL_TIME, (const char *[]){"region", "calls", "inclusive_s", NULL},
               "main 1 500\n!$omp parallel 4 244\n!$omp parallel inner 2 50\n"
               "setup 1 100\nsolve 1 100\n");
    struct trace *filtered = filter_by_text(trace, &(struct filter_text){.hide = "s*\n*lel\n"});
    check_tree(filtered, (struct range){340, 400},
               "main 1 85 60\nmain > !$omp parallel inner 2 25 25\n");
    trace_close(filtered);
    trace_close(trace);
}

TEST(a_cancelled_scan_leaves_nothing_behind) {
    struct trace *trace = two_forks();
    cancel_token token = true;
    struct query *query = query_open(trace->index, &token);
    check(!prefixes_of_lane(query, 1));
    token = false;
    check_equal(prefixes_of_lane(query, 1)->stretches.count, 2);
    check_equal(prefixes_of_lane(query, 2)->stretches.count, 1);
    check(!prefixes_of_lane(query, 0));
    query_close(query);
    trace_close(trace);
}

TEST(a_row_leads_to_the_longest_call_of_its_own_path) {
    static const ticks begins[] = {0, 300, 317, 325, 100, 112};
    struct trace *trace = two_forks();
    struct kept_table table = table_keep(
        "calltree", &(struct report_request){.trace = trace,
                                             .selection = &(struct selection){.window = ALL_TIME}});
    const index_array lanes = {(uint32_t[]){0, 1, 2}, 3, 3};
    for (size_t row = 0; row < COUNT_OF(begins); row++) {
        struct call call;
        check(fork_context_longest_call(trace->index, 2, &lanes, ALL_TIME,
                                        table.targets.items[row].subject, NULL, &call));
        check_equal(call.span.begin, begins[row]);
    }
    kept_table_free(&table);
    trace_close(trace);
}

TEST(team_members_know_their_fork_and_join) {
    struct trace *trace = two_forks();
    const char *forker = "fork 2 threads; the last began after 5 ns @1 115 !$omp parallel\n"
                         "join the last of 2 threads ended 70 ns after the fork "
                         "@0 180 !$omp parallel\n";
    check_relations(trace, 0, 105, forker);
    check_relations(trace, 0, 120, forker);
    check_relations(trace, 0, 50, "");
    check_relations(trace, 2, 330,
                    "fork began 5 ns after it @1 320 !$omp parallel\n"
                    "join the last of 2 threads ended 35 ns after the fork "
                    "@2 355 !$omp parallel inner\n");
    const char *const columns[] = {"kind", "teams", "busy_s", "idle_s", NULL};
    check_rows(trace, "threads", ALL_TIME, columns,
               "main 2 500 0\nOpenMP 3 108 392\nOpenMP 1 30 470\n");
    check_rows(trace, "threads", (struct range){320, 900}, columns,
               "main 0 180 0\nOpenMP 1 70 110\nOpenMP 1 30 150\n");
    trace_close(trace);
}

TEST(teams_of_one_instant_keep_their_order) {
    static const char *const callers[] = {"a", "b", "c"};
    struct trace_writer *writer = trace_writer_new_threaded(2);
    trace_writer_team(writer, OUTER_TEAM, (uint64_t[]){0, 1}, 2);
    for (size_t i = 0; i < COUNT_OF(callers); i++) {
        trace_writer_enter(writer, 0, 5, callers[i]);
        trace_writer_fork(writer, 0, 5);
        write_member(writer, 0, (struct range){5, 5}, OUTER_TEAM, parallel);
        write_member(writer, 1, (struct range){5, 5}, OUTER_TEAM, parallel);
        trace_writer_join(writer, 0, 5);
        trace_writer_leave(writer, 0, 5, callers[i]);
    }
    struct trace *trace = trace_writer_load(writer);
    check_tree(trace, ALL_TIME,
               "a 1 0 0\na > !$omp parallel 2 0 0\nb 1 0 0\nb > !$omp parallel 2 0 0\n"
               "c 1 0 0\nc > !$omp parallel 2 0 0\n");
    trace_close(trace);
}

TEST(a_begin_without_its_fork_gets_no_prefix) {
    struct trace_writer *writer = trace_writer_new_threaded(3);
    trace_writer_team(writer, OUTER_TEAM, (uint64_t[]){0, 1}, 2);
    trace_writer_enter(writer, 0, 0, "main");
    trace_writer_fork(writer, 0, 20);
    write_member(writer, 0, (struct range){20, 30}, OUTER_TEAM, parallel);
    trace_writer_join(writer, 0, 30);
    trace_writer_leave(writer, 0, 100, "main");
    write_member(writer, 1, (struct range){5, 8}, OUTER_TEAM, parallel);
    write_member(writer, 1, (struct range){21, 29}, OUTER_TEAM, parallel);
    write_member(writer, 1, (struct range){50, 54}, OUTER_TEAM, parallel);
    write_member(writer, 2, (struct range){22, 23}, OTF2_UNDEFINED_COMM, parallel);
    struct trace *trace = trace_writer_load(writer);
    check_tree(trace, ALL_TIME,
               "main 1 108 90\nmain > !$omp parallel 2 18 18\n!$omp parallel 3 8 8\n");
    check_relations(trace, 1, 6, "");
    check_relations(trace, 1, 51, "");
    check_relations(trace, 2, 22, "");
    trace_close(trace);
}

TEST(pthreads_continue_from_their_creation) {
    struct trace_writer *writer = trace_writer_new_threaded(3);
    trace_writer_enter(writer, 0, 0, "main");
    trace_writer_enter(writer, 0, 10, "pthread_create");
    OTF2_EvtWriter_ThreadCreate(trace_writer_events(writer, 0), NULL, 11, PTHREADS, 1);
    trace_writer_leave(writer, 0, 14, "pthread_create");
    trace_writer_enter(writer, 0, 30, "pthread_join");
    OTF2_EvtWriter_ThreadWait(trace_writer_events(writer, 0), NULL, 64, PTHREADS, 1);
    trace_writer_leave(writer, 0, 65, "pthread_join");
    trace_writer_leave(writer, 0, 100, "main");
    OTF2_EvtWriter_ThreadBegin(trace_writer_events(writer, 1), NULL, 18, PTHREADS, 1);
    trace_writer_call(writer, 1, 20, 50, "work");
    trace_writer_call(writer, 1, 50, 60, "tidy");
    OTF2_EvtWriter_ThreadEnd(trace_writer_events(writer, 1), NULL, 61, PTHREADS, 1);
    struct trace *trace = trace_writer_load(writer);
    check_tree(trace, (struct range){40, 55},
               "main 1 30 0\nmain > pthread_create 0 15 0\nmain > pthread_create > work 1 10 10\n"
               "main > pthread_create > tidy 1 5 5\nmain > pthread_join 1 15 15\n");
    check_relations(trace, 0, 12, "create a thread that began after 7 ns @1 18 work\n");
    check_relations(trace, 1, 25, "create began 7 ns after it @0 11 pthread_create\n");
    check_relations(trace, 0, 40, "join waited 31 ns for a thread's end @1 61 tidy\n");
    check_relations(trace, 1, 55, "join 3 ns after this thread's end @0 64 pthread_join\n");
    check_rows(trace, "threads", ALL_TIME, (const char *[]){"kind", "idle_s", NULL},
               "main 0\npthread 60\nother 100\n");
    trace_close(trace);
}

/* The times at which a thread asks for lock 7, gets it, and releases it. */
static void write_turn(struct trace_writer *writer, uint32_t thread, uint32_t order, bool is_legacy,
                       const ticks times[3]) {
    OTF2_EvtWriter *events = trace_writer_events(writer, thread);
    trace_writer_enter(writer, thread, times[0], "omp_set_lock");
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
    if (is_legacy)
        OTF2_EvtWriter_OmpAcquireLock(events, NULL, times[1], 7, order);
    else
        OTF2_EvtWriter_ThreadAcquireLock(events, NULL, times[1], OTF2_PARADIGM_OPENMP, 7, order);
    trace_writer_leave(writer, thread, times[1] + 1, "omp_set_lock");
    trace_writer_enter(writer, thread, times[2] - 1, "omp_unset_lock");
    if (is_legacy)
        OTF2_EvtWriter_OmpReleaseLock(events, NULL, times[2], 7, order);
    else
        OTF2_EvtWriter_ThreadReleaseLock(events, NULL, times[2], OTF2_PARADIGM_OPENMP, 7,
                                         order + (order == 1)); /* As EZTrace may. */
    trace_writer_leave(writer, thread, times[2] + 1, "omp_unset_lock");
}

static const char *const lock_columns[] = {"paradigm", "lock",      "acquisitions", "threads",
                                           "held_s",   "longest_s", "wait_s",       NULL};

static void check_locks(bool is_legacy) {
    struct trace_writer *writer = trace_writer_new_threaded(2);
    write_turn(writer, 0, 1, is_legacy, (ticks[]){10, 11, 50});
    write_turn(writer, 1, 2, is_legacy, (ticks[]){20, 52, 75});
    write_turn(writer, 0, 3, is_legacy, (ticks[]){60, 70, 80}); /* Before the release's stamp. */
    write_turn(writer, 0, 4, is_legacy, (ticks[]){90, 91, 95});
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, "locks", ALL_TIME, lock_columns, "OpenMP 7 4 2 76 39 41\n");
    check_rows(trace, "locks", (struct range){30, 40}, lock_columns, "OpenMP 7 1 2 10 10 10\n");
    check_rows(trace, "locks", (struct range){81, 89}, lock_columns, "");
    struct trace *filtered = filter_by_text(trace, &(struct filter_text){.hide = "omp_set*\n"});
    check_rows(filtered, "locks", ALL_TIME, lock_columns, "OpenMP 7 4 2 76 39 41\n");
    trace_close(filtered);
    check_relations(trace, 0, 10, "lock OpenMP lock 7\n");
    check_relations(trace, 1, 30,
                    "lock OpenMP lock 7; waited 30 ns for its release @0 50 omp_unset_lock\n");
    check_relations(trace, 0, 65,
                    "lock OpenMP lock 7; waited 11 ns for its release @1 75 omp_unset_lock\n");
    check_relations(trace, 0, 50,
                    "unlock OpenMP lock 7; acquired again after 2 ns @1 52 omp_set_lock\n");
    trace_close(trace);
}

TEST(locks_know_their_holders) {
    check_locks(false);
}

TEST(legacy_locks_are_the_same) {
    check_locks(true);
}

TEST(a_lock_that_is_acquired_again_or_never_released_has_one_turn) {
    struct trace_writer *writer = trace_writer_new_threaded(1);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    OTF2_EvtWriter_ThreadReleaseLock(events, NULL, 5, OTF2_PARADIGM_PTHREAD, 1, 0);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 10, OTF2_PARADIGM_PTHREAD, 1, 1);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 20, OTF2_PARADIGM_PTHREAD, 1, 1);
    OTF2_EvtWriter_ThreadReleaseLock(events, NULL, 30, OTF2_PARADIGM_PTHREAD, 1, 1);
    OTF2_EvtWriter_ThreadReleaseLock(events, NULL, 40, OTF2_PARADIGM_PTHREAD, 1, 1);
    OTF2_EvtWriter_ThreadAcquireLock(events, NULL, 50, OTF2_PARADIGM_OPENMP, 1, 1);
    trace_writer_call(writer, 0, 60, 70, "work");
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, "locks", ALL_TIME, lock_columns,
               "OpenMP 1 1 1 20 20 0\npthread 1 1 1 30 30 0\n");
    trace_close(trace);
}

TEST(a_legacy_fork_has_no_team_to_continue) {
    struct trace_writer *writer = trace_writer_new_threaded(2);
    trace_writer_enter(writer, 0, 0, "main");
    OTF2_EvtWriter_OmpFork(trace_writer_events(writer, 0), NULL, 10, 300);
    trace_writer_call(writer, 0, 10, 20, parallel);
    OTF2_EvtWriter_OmpJoin(trace_writer_events(writer, 0), NULL, 21);
    trace_writer_leave(writer, 0, 30, "main");
    trace_writer_call(writer, 1, 12, 19, parallel);
    struct trace *trace = trace_writer_load(writer);
    check_tree(trace, ALL_TIME,
               "main 1 30 20\nmain > !$omp parallel 1 10 10\n!$omp parallel 1 7 7\n");
    check_relations(trace, 0, 5, "fork 300 threads requested\n");
    check_rows(trace, "threads", ALL_TIME, (const char *[]){"kind", "teams", NULL},
               "main 0\nOpenMP 0\n");
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_region_forked_from_two_paths_splits_exactly),
        cmocka_unit_test(a_cancelled_scan_leaves_nothing_behind),
        cmocka_unit_test(a_row_leads_to_the_longest_call_of_its_own_path),
        cmocka_unit_test(team_members_know_their_fork_and_join),
        cmocka_unit_test(teams_of_one_instant_keep_their_order),
        cmocka_unit_test(a_begin_without_its_fork_gets_no_prefix),
        cmocka_unit_test(pthreads_continue_from_their_creation),
        cmocka_unit_test(locks_know_their_holders),
        cmocka_unit_test(legacy_locks_are_the_same),
        cmocka_unit_test(a_lock_that_is_acquired_again_or_never_released_has_one_turn),
        cmocka_unit_test(a_legacy_fork_has_no_team_to_continue),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
