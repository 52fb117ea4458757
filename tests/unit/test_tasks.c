/* OpenMP tasks, in small traces with known answers. Time zero is tick 0 in all of them. */
#include "base/buffer.h"
#include "base/text/text.h"
#include "index/tasks/tasks.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/raw_events.h"
#include "tests/support/writers/task_simulator.h"
#include "tests/support/writers/trace_writer.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { RAW_TASK_CREATE = 59, RAW_TASK_SWITCH, RAW_TASK_COMPLETE };

/* How a producer names a task. */
struct thread {
    struct trace_writer *writer;
    uint32_t location;
    uint32_t team;
    uint32_t creator;
    bool is_legacy;
};

static void write_step(const struct thread *thread, ticks time, const char *step) {
    OTF2_EvtWriter *out = trace_writer_events(thread->writer, thread->location);
    const char *argument = strchr(step, ':') ? strchr(step, ':') + 1 : "";
    uint32_t id = (uint32_t)strtoul(argument, NULL, 10);
    if (*step == '+')
        trace_writer_enter(thread->writer, thread->location, time, step + 1);
    else if (*step == '-')
        trace_writer_leave(thread->writer, thread->location, time, step + 1);
    else if (*step == '{')
        OTF2_EvtWriter_ThreadTeamBegin(out, NULL, time, thread->team);
    else if (*step == '}')
        OTF2_EvtWriter_ThreadTeamEnd(out, NULL, time, thread->team);
    else if (*step == 'n' && thread->is_legacy)
        OTF2_EvtWriter_OmpTaskCreate(out, NULL, time, id);
    else if (*step == 'r' && thread->is_legacy)
        OTF2_EvtWriter_OmpTaskSwitch(out, NULL, time, id);
    else if (thread->is_legacy)
        OTF2_EvtWriter_OmpTaskComplete(out, NULL, time, id);
    else if (*step == 'n')
        OTF2_EvtWriter_ThreadTaskCreate(out, NULL, time, thread->team, thread->creator, id);
    else if (*step == 'r')
        OTF2_EvtWriter_ThreadTaskSwitch(out, NULL, time, thread->team, thread->creator, id);
    else
        OTF2_EvtWriter_ThreadTaskComplete(out, NULL, time, thread->team, thread->creator, id);
}

/* A script has times; +NAME and -NAME to enter and leave; { and } for a team; and new:N, run:N and
 * done:N to create, switch to and complete the task of that generation. */
static void play_as(const struct thread *thread, const char *script) {
    char *words = string_copy(script);
    char *rest = NULL;
    ticks time = 0;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        if (*word >= '0' && *word <= '9')
            time = strtoull(word, NULL, 10);
        else
            write_step(thread, time, word);
    }
    free(words);
}

static void play(struct trace_writer *writer, uint32_t location, const char *script) {
    play_as(&(struct thread){.writer = writer, .location = location, .team = COMM_SELF}, script);
}

static struct trace *load_threads(const char *first, const char *second) {
    struct trace_writer *writer = trace_writer_new(1);
    play(writer, 0, first);
    play(writer, trace_writer_thread(writer, 0), second);
    return trace_writer_load(writer);
}

static void add_cell(const struct kept_table *table, size_t row, const char *column, buffer *text) {
    const struct cell *cell = table_cell(table, row, column);
    size_t place = (size_t)(cell - table->cells.items) % table->schema.column_count;
    if (cell->absent || (cell_is_text(table->schema.columns[place].type) && !*cell->text))
        buffer_add(text, "-");
    else if (cell_is_text(table->schema.columns[place].type))
        buffer_add(text, cell->text);
    else
        buffer_format(text, "%" PRIu64, (uint64_t)cell->number);
}

/* `columns` ends with NULL. */
static void check_rows(const struct trace *trace, struct range window, const char *report,
                       const char *const *columns, const char *wanted) {
    struct kept_table table =
        table_keep(report, &(struct report_request){
                               .trace = trace, .selection = &(struct selection){.window = window}});
    buffer text = {0};
    for (size_t row = 0; row < table.rows; row++) {
        for (size_t i = 0; columns[i]; i++) {
            if (text.count > 0)
                buffer_add(&text, i ? " " : ", ");
            add_cell(&table, row, columns[i], &text);
        }
    }
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    kept_table_free(&table);
}

static const char *const task_columns[] = {"task",       "parent", "region",      "created_s",
                                           "start_s",    "run_s",  "suspended_s", "fragments",
                                           "migrations", NULL};
static const char *const profile_columns[] = {"region", "calls", "inclusive_s", "exclusive_s",
                                              NULL};
static const char *const call_columns[] = {"path", "start_s", "duration_s", NULL};

static void check_tasks(const struct trace *trace, const char *wanted) {
    check_rows(trace, ALL_TIME, "tasks", task_columns, wanted);
}

static void check_profile(const struct trace *trace, struct range window, const char *wanted) {
    check_rows(trace, window, "profile", profile_columns, wanted);
}

TEST(an_untied_task_finishes_a_function_on_another_thread) {
    struct trace *trace = load_threads("0 +main 5 new:1 10 run:1 +job 12 +f 20 run:0 100 -main",
                                       "0 +idle 50 run:1 57 -f 60 -job done:1 run:0 90 -idle");
    check_tasks(trace, "1 - job 5 10 20 30 2 1");
    check_profile(trace, ALL_TIME, "main 1 90 90, idle 1 80 80, f 1 15 15, job 1 20 5");
    check_rows(trace, ALL_TIME, "calls", call_columns,
               "main 0 90, job > f 12 15, job 10 20, idle 0 80");
    check_profile(trace, (struct range){30, 40}, "idle 1 10 10, main 1 10 10, f 1 0 0, job 1 0 0");
    check_rows(trace, (struct range){15, 52}, "tasks", task_columns, "1 - job 5 10 7 30 2 1");
    close_without_anomalies(trace);
}

TEST(a_task_is_handed_over_within_a_tick_in_either_order_of_lanes) {
    static const struct {
        const char *giver;
        const char *taker;
        const char *tasks;
        const char *calls;
    } cases[] = {
        {"0 new:1 10 run:1 +job +f 20 run:0", "20 run:1 25 -f -job done:1", "1 - job 0 10 15 0 2 1",
         "job > f 10 15, job 10 15"},
        {"0 new:1 10 run:1 +job +f 20 run:0", "20 run:1 -f -job done:1", "1 - job 0 10 10 0 2 1",
         "job > f 10 10, job 10 10"},
        {"0 new:1 10 run:1 +job 15 run:0 20 run:1 +f run:0", "20 run:1 25 -f -job done:1",
         "1 - job 0 10 10 5 3 1", "job > f 20 5, job 10 10"},
        {"0 new:1 10 run:1 +job 15 run:0 20 run:1 +f run:0", "20 run:1 -f -job done:1",
         "1 - job 0 10 5 5 3 1", "job > f 20 0, job 10 5"},
        {"0 new:1 10 run:1 +job +f 15 new:2 run:2 20 done:2 run:0", "20 run:1 25 -f -job done:1",
         "1 - job 0 10 10 5 2 1, 2 1 - 15 15 5 0 1 0", "job > f 10 10, job 10 10"},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        check_context("case %zu", i);
        const char *scripts[] = {cases[i / 2].giver, cases[i / 2].taker};
        struct trace *trace = load_threads(scripts[i % 2], scripts[1 - i % 2]);
        check_tasks(trace, cases[i / 2].tasks);
        check_rows(trace, ALL_TIME, "calls", call_columns, cases[i / 2].calls);
        close_without_anomalies(trace);
    }
}

TEST(a_call_that_is_resumed_only_to_end_as_the_window_begins_is_not_in_it) {
    struct trace *trace =
        load_threads("0 new:1 run:1 +job +f 20 run:0", "20 run:1 -f 25 -job done:1");
    check_profile(trace, (struct range){20, 30}, "job 1 5 5");
    check_rows(trace, (struct range){20, 30}, "calls", call_columns, "job 20 5");
    close_without_anomalies(trace);
}

TEST(a_caller_that_ends_as_the_window_begins_has_no_row) {
    struct trace *trace = load_threads("0 +outer 10 +inner -inner -outer", "");
    check_profile(trace, (struct range){10, 11}, "inner 1 0 0");
    close_without_anomalies(trace);
}

TEST(without_a_switch_back_the_task_before_goes_on) {
    struct trace *trace = load_threads("0 +main new:1 10 run:1 +a new:2 20 run:2 +b 23 -b done:2 "
                                       "30 -a done:1 50 -main",
                                       "");
    check_tasks(trace, "1 - a 0 10 17 3 2 0, 2 1 b 10 20 3 0 1 0");
    check_profile(trace, ALL_TIME, "main 1 30 30, a 1 17 17, b 1 3 3");
    close_without_anomalies(trace);
}

TEST(the_implicit_task_goes_on_if_the_one_before_was_taken_elsewhere) {
    struct trace *trace =
        load_threads("0 +main new:1 10 run:1 +a new:2 20 run:2 +b 40 -b done:2 50 -main",
                     "30 run:1 45 -a done:1");
    check_tasks(trace, "1 - a 0 10 25 10 2 1, 2 1 b 10 20 20 0 1 0");
    check_profile(trace, ALL_TIME, "a 1 25 25, b 1 20 20, main 1 20 20");
    close_without_anomalies(trace);
}

TEST(a_key_that_recurs_names_a_new_task) {
    struct trace *trace =
        load_threads("0 new:1 1 run:1 +a 3 -a done:1 new:1 5 run:1 +b 9 -b done:1", "");
    check_tasks(trace, "1 - a 0 1 2 0 1 0, 2 - b 3 5 4 0 1 0");
    close_without_anomalies(trace);
}

TEST(a_task_may_be_created_and_done_elsewhere_within_a_tick) {
    struct trace *trace =
        load_threads("5 run:2 +b -b done:2", "0 new:1 5 run:1 +a new:2 -a done:1");
    check_tasks(trace, "1 - a 0 5 0 0 1 0, 2 1 b 5 5 0 0 1 0");
    close_without_anomalies(trace);
}

TEST(generation_zero_in_a_nested_team_is_the_task_that_began_it) {
    struct trace *trace = load_threads("0 +main { new:1 10 run:1 +a { new:2 20 run:2 +b 24 run:0 "
                                       "30 run:2 31 -b done:2 run:0 40 } 42 run:0 50 run:1 "
                                       "52 -a done:1 } 60 -main",
                                       "");
    check_tasks(trace, "1 - a 0 10 29 13 4 0, 2 1 b 10 20 5 6 2 0");
    check_profile(trace, ALL_TIME, "a 1 29 29, main 1 26 26, b 1 5 5");
    close_without_anomalies(trace);
}

TEST(in_legacy_records_a_task_that_nobody_created_is_the_implicit_one) {
    struct trace_writer *writer = trace_writer_new(1);
    play_as(&(struct thread){.writer = writer, .is_legacy = true},
            "0 +main new:0 10 run:0 +a 14 run:77 20 run:0 22 -a done:0 run:77 30 -main");
    struct trace *trace = trace_writer_load(writer);
    check_tasks(trace, "1 - a 0 10 6 6 2 0");
    check_profile(trace, ALL_TIME, "main 1 24 24, a 1 6 6");
    close_without_anomalies(trace);
}

TEST(dependences_follow_the_depend_clauses_of_siblings) {
    enum { IN, IN_TOO, OUT, INOUT, OTHER };
    static const char *const names[] = {"depend_in", "depend_in_2", "depend_out", "depend_inout",
                                        "priority"};
    /* The addresses of each task; 0 for none. The last is a child of the first. */
    static const uint64_t clauses[][COUNT_OF(names)] = {
        {[OUT] = 8},   {[IN] = 8, [OUT] = 16},    {[IN] = 8}, {[INOUT] = 8, [IN] = 16},
        {[OTHER] = 8}, {[IN] = 8, [IN_TOO] = 16}, {[OUT] = 8}};
    struct trace_writer *writer = trace_writer_new(1);
    for (uint32_t id = 0; id < COUNT_OF(names); id++)
        OTF2_GlobalDefWriter_WriteAttribute(trace_writer_global_definitions(writer), id,
                                            trace_writer_string(writer, names[id]), 0,
                                            OTF2_TYPE_UINT64);
    OTF2_AttributeList *attributes = OTF2_AttributeList_New();
    for (uint32_t task = 0; task < COUNT_OF(clauses); task++) {
        if (task + 1 == COUNT_OF(clauses))
            play(writer, 0, "0 run:1");
        for (uint32_t id = 0; id < COUNT_OF(names); id++)
            if (clauses[task][id])
                OTF2_AttributeList_AddUint64(attributes, id, clauses[task][id]);
        OTF2_EvtWriter_ThreadTaskCreate(trace_writer_events(writer, 0), attributes, 0, COMM_SELF, 0,
                                        task + 1);
    }
    OTF2_AttributeList_Delete(attributes);
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, ALL_TIME, "tasks", (const char *[]){"depends_on", NULL},
               "-, 1, 1, 2 3, -, 2 4, -");
    close_without_anomalies(trace);
}

TEST(a_task_that_never_runs_is_where_it_was_created) {
    struct trace *trace = load_threads("0 +main 5 new:1 10 -main", "");
    check_tasks(trace, "1 - - 5 - 0 0 0 0");
    check_rows(trace, (struct range){6, 10}, "tasks", task_columns, "");
    close_without_anomalies(trace);
}

TEST(a_killed_trace_keeps_the_times_of_its_suspended_tasks) {
    struct trace_writer *writer = trace_writer_new(1);
    play(writer, 0, "0 +main new:1 new:2 10 run:1 +a 12 +f 20 run:2 +b 27 +lost 99 -lost");
    const char *folder = trace_writer_finish(writer);
    byte_array file = file_read(path_in(folder, "run/0.evt"));
    enum { INTO_LAST_TIMESTAMP = 8 };
    file_write(path_in(folder, "run/0.evt"), file.items, file.count - INTO_LAST_TIMESTAMP);
    array_free(&file);
    struct trace *trace = load_trace(folder, 2);
    check_equal(anomaly_count(trace, ANOMALY_CUT_FILE), 1);
    check_equal(anomaly_count(trace, ANOMALY_UNFINISHED_CALL), 5);
    check_tasks(trace, "1 - a 0 10 10 0 1 0, 2 - b 0 20 7 0 1 0");
    check_profile(trace, ALL_TIME, "main 1 10 10, f 1 8 8, b 1 7 7, a 1 10 2, lost 1 0 0");
    check_rows(trace, ALL_TIME, "calls", call_columns,
               "b > lost 27 0, b 20 7, main 0 10, a > f 12 8, a 10 10");
    trace_close(trace);
}

TEST(corrupt_and_stray_task_records_change_nothing) {
    const char *folder = trace_writer_finish(trace_writer_new(1));
    struct raw_events raw = {0};
    RAW_RECORD(&raw, 0, RAW_TASK_CREATE, COMM_SELF, 0, 1);
    RAW_RECORD(&raw, 1, RAW_TASK_CREATE, COMM_SELF);
    RAW_RECORD(&raw, 2, RAW_TASK_COMPLETE, COMM_SELF, 0, 0);
    RAW_RECORD(&raw, 10, RAW_TASK_SWITCH, COMM_SELF, 0, 1);
    RAW_RECORD(&raw, 12, RAW_TASK_SWITCH, COMM_SELF, 0);
    RAW_RECORD(&raw, 14, RAW_TASK_COMPLETE, COMM_SELF);
    RAW_RECORD(&raw, 16, RAW_TASK_COMPLETE, COMM_SELF, 0, 9);
    RAW_RECORD(&raw, 20, RAW_TASK_COMPLETE, COMM_SELF, 0, 1);
    RAW_RECORD(&raw, 30, RAW_TASK_COMPLETE, COMM_SELF, 0, 1);
    raw_save(&raw, path_in(folder, "run/0.evt"));
    struct trace *trace = load_trace(folder, 1);
    check_tasks(trace, "1 - - 0 10 10 0 1 0");
    check_equal(anomaly_count(trace, ANOMALY_CORRUPT_FIELDS), 3);
    trace_close(trace);
}

/* Thread 1 steals task 1, whose grandchild is of generation 1 too. */
TEST(eztrace_s_tasks_are_told_apart_by_their_nesting) {
    struct trace_writer *writer = trace_writer_new(1);
    play_as(&(struct thread){.writer = writer, .team = NONE}, "0 new:1");
    play_as(&(struct thread){writer, trace_writer_thread(writer, 0), NONE, 1, false},
            "10 run:1 +t 11 new:2 12 -t run:2 +t 13 new:1 15 -t run:1 +t 20 -t run:2 +t "
            "21 -t run:1 +t 27 -t run:0");
    struct trace *trace = trace_writer_load(writer);
    check_tasks(trace, "1 - t 0 10 8 9 2 0, 2 1 t 11 12 4 5 2 0, 3 2 t 13 15 5 0 1 0");
    close_without_anomalies(trace);
}

TEST(ranks_have_their_own_tasks_under_equal_keys) {
    struct trace_writer *writer = trace_writer_new(3);
    play(writer, 0, "0 new:1 2 run:1 +a 9 -a done:1");
    play(writer, 1, "0 +main 9 -main");
    play(writer, 2, "1 new:1 3 run:1 +b new:2 4 -b done:1");
    struct trace *trace = trace_writer_load(writer);
    check_rows(trace, ALL_TIME, "tasks", (const char *[]){"rank", "task", "parent", "run_s", NULL},
               "0 1 - 7, 2 2 - 1, 2 3 2 0");
    close_without_anomalies(trace);
}

/* Each try stops a little later, so that some stop while the tasks are followed. */
TEST(loading_can_be_cancelled_half_way) {
    struct simulation run = simulate_tasks(&(struct rng){1}, 10000, false);
    bool is_loaded = false;
    for (useconds_t wait = 1; !is_loaded; wait += wait / 4 + 1) {
        struct trace *trace = trace_open(run.folder, 2, &(struct error){0});
        check(trace);
        usleep(wait);
        trace_stop(trace);
        is_loaded = trace_is_loaded(trace);
        check_equal(index_tasks(trace->index, 1)->tasks.count, is_loaded ? 10000 : 0);
        struct query *query = query_open(trace->index, NULL);
        for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
            tasks_running(query, lane, query_step_before(query, lane, UINT64_MAX));
        query_close(query);
        check(!trace->index->stale);
        trace_close(trace);
    }
    simulation_free(&run);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untied_task_finishes_a_function_on_another_thread),
        cmocka_unit_test(a_task_is_handed_over_within_a_tick_in_either_order_of_lanes),
        cmocka_unit_test(a_call_that_is_resumed_only_to_end_as_the_window_begins_is_not_in_it),
        cmocka_unit_test(a_caller_that_ends_as_the_window_begins_has_no_row),
        cmocka_unit_test(without_a_switch_back_the_task_before_goes_on),
        cmocka_unit_test(the_implicit_task_goes_on_if_the_one_before_was_taken_elsewhere),
        cmocka_unit_test(a_key_that_recurs_names_a_new_task),
        cmocka_unit_test(a_task_may_be_created_and_done_elsewhere_within_a_tick),
        cmocka_unit_test(generation_zero_in_a_nested_team_is_the_task_that_began_it),
        cmocka_unit_test(in_legacy_records_a_task_that_nobody_created_is_the_implicit_one),
        cmocka_unit_test(dependences_follow_the_depend_clauses_of_siblings),
        cmocka_unit_test(a_task_that_never_runs_is_where_it_was_created),
        cmocka_unit_test(a_killed_trace_keeps_the_times_of_its_suspended_tasks),
        cmocka_unit_test(corrupt_and_stray_task_records_change_nothing),
        cmocka_unit_test(eztrace_s_tasks_are_told_apart_by_their_nesting),
        cmocka_unit_test(ranks_have_their_own_tasks_under_equal_keys),
        cmocka_unit_test(loading_can_be_cancelled_half_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
