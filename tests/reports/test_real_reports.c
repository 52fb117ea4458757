/* Archives of real producers: what they hold and what is odd in them, against a reference drawn up
 * through libotf2, and that no report depends on the number of threads. */
#include "base/text/text.h"
#include "load/damage.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/traces.h"

#include <string.h>

static void validate_info(const struct reference *reference, const struct report_request *request) {
    uint64_t streams = 0;
    uint64_t messages = 0;
    array_each(lane, &reference->lanes)
        streams += lane->location.is_gpu;
    array_each(send, &reference->sends)
        messages += send->matched;
    struct kept_table table = table_keep("info", request);
    check_equal(table_number(&table, 0, "ranks"), reference->ranks);
    check_equal(table_number(&table, 0, "lanes"), reference->lanes.count);
    check_equal(table_number(&table, 0, "gpu_streams"), streams);
    check_equal(table_number(&table, 0, "events"), reference->events);
    check_equal(table_number(&table, 0, "messages"), messages);
    check_equal(table_number(&table, 0, "duration_s"), range_length(reference->range) - 1);
    kept_table_free(&table);
}

static void validate_health(const struct reference *reference,
                            const struct report_request *request) {
    uint64_t wanted[ANOMALY_KINDS] = {0};
    array_each(lane, &reference->lanes) {
        wanted[ANOMALY_STRAY_LEAVE] += lane->stray_leaves;
        wanted[ANOMALY_MISSING_LEAVE] += lane->missing_leaves;
        wanted[ANOMALY_UNFINISHED_CALL] += lane->unfinished_calls;
        wanted[ANOMALY_BUFFER_FLUSH] += lane->flushes;
        wanted[ANOMALY_MEASUREMENT_OFF] += lane->times_turned_off;
    }
    array_each(send, &reference->sends) {
        wanted[ANOMALY_UNMATCHED_SEND] += !send->matched;
        wanted[ANOMALY_RECEIVE_BEFORE_SEND] += send->matched && send->received < send->time;
    }
    array_each(receive, &reference->receives)
        wanted[ANOMALY_UNMATCHED_RECEIVE] += !receive->matched;
    struct kept_table table = table_keep("health", request);
    for (int kind = ANOMALY_UNDEFINED_REGION; kind < ANOMALY_KINDS; kind++) {
        uint64_t count = 0;
        for (size_t row = 0; row < table.rows; row++)
            if (strcmp(table_cell(&table, row, "kind")->text, anomaly_types[kind].name) == 0)
                count += table_number(&table, row, "count");
        if (count != wanted[kind])
            check_failed(__FILE__, __LINE__, "%llu of %s, not %llu", (unsigned long long)count,
                         anomaly_types[kind].name, (unsigned long long)wanted[kind]);
    }
    kept_table_free(&table);
}

static void validate_tasks(const struct reference *reference,
                           const struct report_request *request) {
    enum { RUN, SUSPENDED, FRAGMENTS };
    struct expected expected = {.keys = {"lane", "start_s"},
                                .figures = {"run_s", "suspended_s", "fragments", "migrations"}};
    uint64_t creates = 0;
    array_each(lane, &reference->lanes) {
        creates += lane->task_creates;
        for (size_t number = 1; number < lane->tasks.count; number++) {
            const struct reference_task *task = &lane->tasks.items[number];
            ticks start = task->fragments.items[0].begin;
            uint64_t key = key_with_number(key_with_number(0, lane->location.id),
                                           start - reference->range.begin);
            uint64_t *figures = expect_row(&expected, key)->figures;
            array_each(fragment, &task->fragments)
                figures[RUN] += range_length(*fragment);
            figures[SUSPENDED] = array_last(&task->fragments)->end - start - figures[RUN];
            figures[FRAGMENTS] = task->fragments.count;
        }
    }
    struct kept_table table = table_keep("tasks", request);
    check_equal(table.rows, creates);
    for (size_t row = 0; row < table.rows; row++)
        check(!table_cell(&table, row, "delay_s")->absent);
    check_and_free(&expected, &table);
}

/* A hash of all cells. Printing them would take most of the test's time. */
struct digest {
    struct table_sink sink;
    struct table_schema schema;
    uint64_t hash;
};

static void begin_digest(struct table_sink *sink, const struct table_schema *schema) {
    ((struct digest *)sink)->schema = *schema;
}

static bool digest_row(struct table_sink *sink, const struct table_row *row) {
    struct digest *digest = (struct digest *)sink;
    for (size_t column = 0; column < row->count; column++) {
        const struct cell *cell = &row->cells[column];
        enum cell_type type = digest->schema.columns[column].type;
        if (cell->absent)
            digest->hash = key_with_text(digest->hash, "absent");
        else if (cell_is_text(type))
            digest->hash = key_with_text(digest->hash, cell->text);
        else if (cell_is_real(type))
            digest->hash = hash_bytes(&cell->real, sizeof cell->real, digest->hash);
        else
            digest->hash = key_with_number(digest->hash, (uint64_t)cell->number);
    }
    return true;
}

static void end_digest(struct table_sink *sink, uint64_t rows) {
    struct digest *digest = (struct digest *)sink;
    digest->hash = key_with_number(digest->hash, rows);
}

static uint64_t digest_of(const struct report *report, struct report_request request,
                          const struct trace *trace) {
    struct digest digest = {.sink = {begin_digest, digest_row, end_digest}};
    request.trace = trace;
    request.other = (struct counterpart){.trace = trace, .selection = request.selection};
    report_run(report, &request, &digest.sink);
    return digest.hash;
}

static void check_same_rows(struct report_request request, const struct trace *other) {
    for (size_t i = 0; i < report_count; i++) {
        const struct report *report = reports[i];
        for (request.group_by = 0; request.group_by < GROUPINGS; request.group_by++) {
            bool is_offered = request.group_by == GROUP_BY_NONE ||
                              report->groupings & GROUP_BY_BIT(request.group_by);
            if (is_offered &&
                digest_of(report, request, request.trace) != digest_of(report, request, other))
                check_failed(__FILE__, __LINE__, "%s by %s differs", report->name,
                             group_by_names[request.group_by]);
        }
    }
}

static void validate_trace(const struct trace *trace, const char *anchor) {
    struct selection selection = {.window = trace_range(trace)};
    struct report_request request = {.trace = trace, .selection = &selection};
    struct trace *alone = load_trace(anchor, 1);
    check_same_rows(request, alone);
    trace_close(alone);
    struct reference reference = reference_read(anchor);
    validate_info(&reference, &request);
    validate_health(&reference, &request);
    validate_tasks(&reference, &request);
    reference_free(&reference);
}

static void validate_archive(const char *anchor) {
    if (strstr(anchor, "incomplete-anchor-only"))
        return;
    struct trace *trace = load_trace(anchor, 4);
    check_equal(damage_count(trace) > 0, strstr(anchor, "incomplete-") != NULL);
    if (trace_event_count(trace) > 0)
        validate_trace(trace, anchor);
    trace_close(trace);
}

TEST(reports_agree_with_the_reference_for_any_number_of_threads) {
    for_each_real_trace(validate_archive);
}

TEST(archives_have_the_anomalies_that_their_index_describes) {
    static const struct {
        const char *name;
        enum anomaly_kind kind;
        uint64_t count;
    } cases[] = {
        {"eztrace/fortran-ring", ANOMALY_RECEIVE_BEFORE_SEND, 21},
        {"public/apex-4ranks", ANOMALY_UNMATCHED_SEND, 25},
        {"public/apex-4ranks", ANOMALY_RECEIVE_BEFORE_SEND, 857},
        /* Of its two leaves out of turn, the first ends three more calls, the second's too. */
        {"public/scorep-mpi-stencil-32", ANOMALY_MISSING_LEAVE, 3},
        {"public/scorep-mpi-stencil-32", ANOMALY_STRAY_LEAVE, 1},
        {"public/incomplete-apex", ANOMALY_MISSING_FILE, 4},
        {"public/incomplete-scorep-hip-hpl", ANOMALY_MISSING_FILE, 8},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_context("%s, %s", cases[i].name, anomaly_types[cases[i].kind].name);
        struct trace *trace = load_trace(real_trace(cases[i].name), 2);
        check_equal(anomaly_count(trace, cases[i].kind), cases[i].count);
        trace_close(trace);
    }
}

TEST(eztrace_messages_are_found) {
    struct trace *ring = load_trace(real_trace("eztrace/fortran-ring"), 2);
    check_equal(trace_message_count(ring), 80);
    trace_close(ring);
    struct trace *lammps = load_trace(real_trace("eztrace/lammps-melt/np4"), 2);
    check_equal(trace_message_count(lammps), 0);
    check(anomaly_count(lammps, ANOMALY_UNMATCHED_SEND) > 0);
    trace_close(lammps);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reports_agree_with_the_reference_for_any_number_of_threads),
        cmocka_unit_test(archives_have_the_anomalies_that_their_index_describes),
        cmocka_unit_test(eztrace_messages_are_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
