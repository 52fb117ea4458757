/* The reports that look at single calls, against the reference: their list, and their durations. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/reference/reference_validation.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>

struct listed {
    const struct reference_location *location;
    uint32_t path;
    ticks start;
    ticks length;
};

typedef ARRAY(struct listed) call_list;

/* Lane by lane, in the order in which they begin. `name` may be NONE, for all. */
static call_list list_calls(const struct validation *validation, uint32_t name) {
    struct range window = validation->selection.window;
    call_list calls = {0};
    array_each(lane, &validation->lanes) {
        array_each(call, &lane->reference->calls) {
            const struct validation_frame *frame = &lane->frames[call->frame];
            if (frame->is_listed && validation_overlaps(validation, call->span) &&
                (name == NONE || name == call->name))
                array_push(&calls,
                           (struct listed){&lane->reference->location, frame->continued,
                                           LARGER(call->span.begin, window.begin),
                                           reference_running_time(lane->reference, call, window)});
        }
    }
    return calls;
}

static bool row_is(const struct validation *validation, const struct kept_table *table, size_t row,
                   const struct listed *call) {
    return table_number(table, row, "start_s") ==
               call->start - validation->reference->range.begin &&
           table_number(table, row, "duration_s") == call->length &&
           table_number(table, row, "lane") == call->location->id &&
           table_number(table, row, "rank") == call->location->rank &&
           strcmp(table_text(table, row, "path"), validation->paths.items[call->path].text) == 0;
}

_Noreturn static void fail_call(const struct kept_table *table, size_t row) {
    check_failed(__FILE__, __LINE__, "row %zu of %zu is wrong: lane %llu, %s, from %llu for %llu",
                 row, table->rows, (unsigned long long)table_number(table, row, "lane"),
                 table_text(table, row, "path"),
                 (unsigned long long)table_number(table, row, "start_s"),
                 (unsigned long long)table_number(table, row, "duration_s"));
}

static void check_all_calls(const struct validation *validation,
                            const struct report_request *request, const call_list *calls) {
    struct map first_of_lane = {0};
    for (size_t i = 0; i < calls->count; i++)
        map_add(&first_of_lane, calls->items[i].location->id, i);
    struct kept_table table = table_keep("calls", request);
    check_equal(table.rows, calls->count);
    uint64_t next = 0;
    for (size_t row = 0; row < table.rows; row++, next++) {
        uint64_t lane = table_number(&table, row, "lane");
        if (row == 0 || lane != table_number(&table, row - 1, "lane")) {
            check(row == 0 ||
                  table_number(&table, row, "rank") >= table_number(&table, row - 1, "rank"));
            next = map_remove(&first_of_lane, lane);
        }
        if (next >= calls->count || !row_is(validation, &table, row, &calls->items[next]))
            fail_call(&table, row);
    }
    kept_table_free(&table);
    map_free(&first_of_lane);
}

static void check_calls_in_any_order(const struct validation *validation,
                                     const struct report_request *request, const call_list *calls) {
    struct kept_table table = table_keep("calls", request);
    bool *seen = memory_new(calls->count, sizeof *seen);
    check_equal(table.rows, calls->count);
    for (size_t row = 0; row < calls->count; row++) {
        ticks start = validation->reference->range.begin + table_number(&table, row, "start_s");
        size_t i = 0;
        while (i < calls->count && (seen[i] || calls->items[i].start != start ||
                                    !row_is(validation, &table, row, &calls->items[i])))
            i++;
        if (i == calls->count)
            fail_call(&table, row);
        seen[i] = true;
    }
    free(seen);
    kept_table_free(&table);
}

static int compare_longest_first(const void *a, const void *b) {
    return COMPARE(((const struct listed *)b)->length, ((const struct listed *)a)->length);
}

/* `calls` has the longest first. Of equally long ones any may be chosen, but none twice. */
static void check_longest_calls(const struct validation *validation,
                                const struct report_request *request, call_list *calls) {
    struct kept_table table = table_keep("calls", request);
    check_equal(table.total, calls->count);
    for (size_t row = 0; row < table.rows && row < calls->count; row++) {
        struct listed *wanted = &calls->items[row];
        check_equal(table_number(&table, row, "duration_s"), wanted->length);
        struct listed *found = wanted;
        while (!row_is(validation, &table, row, found))
            if (++found == calls->items + calls->count)
                fail_call(&table, row);
        struct listed displaced = *wanted;
        *wanted = *found;
        *found = displaced;
    }
    kept_table_free(&table);
}

static void check_calls(struct validation *validation, uint32_t name) {
    struct report_request request = validation->request;
    request.subject = name == NONE ? NULL : validation->reference->names.items[name];
    call_list calls = list_calls(validation, name);
    if (reference_has_tasks(validation->reference))
        check_calls_in_any_order(validation, &request, &calls);
    else
        check_all_calls(validation, &request, &calls);
    array_sort(&calls, compare_longest_first);
    const size_t tops[] = {1, 2 + rng_below(&validation->rng, 10),
                           rng_scale(&validation->rng, 100)};
    for (size_t i = 0; i < COUNT_OF(tops); i++) {
        request.top = tops[i];
        check_longest_calls(validation, &request, &calls);
    }
    array_free(&calls);
}

/* In nanoseconds: the greatest of 0, 1, 2, 5, 10, 20 and so on that is not above the length. */
static uint64_t class_of(ticks length, uint64_t ticks_per_second) {
    uint64_t nanoseconds = (uint64_t)((uint128)length * 1000000000 / ticks_per_second);
    uint64_t power = 1;
    for (; nanoseconds >= 10; nanoseconds /= 10)
        power *= 10;
    return power * (nanoseconds >= 5 ? 5 : SMALLER(nanoseconds, 2));
}

static void check_durations(const struct validation *validation) {
    enum { CALLS, TOTAL, SHORTEST, LONGEST };
    struct expected expected = {.keys = {"region", "from_s"},
                                .figures = {"calls", "total_s", "shortest_s", "longest_s"}};
    call_list calls = list_calls(validation, NONE);
    array_each(call, &calls) {
        ticks length = call->length;
        uint64_t key = key_with_number(
            key_with_text(0, validation_name(validation, call->path)),
            class_of(length, validation->request.trace->definitions->ticks_per_second));
        uint64_t *figures = expect_row(&expected, key)->figures;
        figures[SHORTEST] = figures[CALLS] ? SMALLER(figures[SHORTEST], length) : length;
        figures[LONGEST] = LARGER(figures[LONGEST], length);
        figures[TOTAL] += length;
        figures[CALLS]++;
    }
    struct kept_table table = validation_table(validation, "profile", GROUP_BY_DURATION);
    for (size_t row = 0; row < table.rows; row++)
        check(validation_seconds(validation, table_number(&table, row, "longest_s")) <
              table_cell(&table, row, "below_s")->real);
    check_and_free(&expected, &table);
    array_free(&calls);
}

static void check_reports(struct validation *validation) {
    check_calls(validation, NONE);
    if (validation->filter.names.count > 0)
        check_calls(validation, validation->filter.names.items[0]);
    check_durations(validation);
}

TEST(generated_traces_agree_with_the_reference) {
    validate_generated_traces(check_reports);
}

TEST(real_traces_agree_with_the_reference) {
    validate_real_traces(check_reports);
}

/* Nodes know a call's whole length, which says nothing of what the window leaves of it. */
TEST(a_long_call_competes_with_its_clipped_length) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 0, "setup");
    for (ticks time = 100000; time < 140000; time += 2) {
        if (time == 115000)
            trace_writer_leave(writer, 0, time, "setup");
        if (time == 116000)
            trace_writer_enter(writer, 0, time, "solve");
        trace_writer_call(writer, 0, time, time + 1, "tick");
    }
    trace_writer_leave(writer, 0, 140000, "solve");
    struct trace *trace = trace_writer_load(writer);
    struct selection selection = {.window = {100000, 139000}};
    struct kept_table table = table_keep(
        "calls", &(struct report_request){.trace = trace, .selection = &selection, .top = 1});
    assert_string_equal(table_text(&table, 0, "path"), "solve");
    check_equal(table_number(&table, 0, "duration_s"), 23000);
    kept_table_free(&table);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generated_traces_agree_with_the_reference),
        cmocka_unit_test(real_traces_agree_with_the_reference),
        cmocka_unit_test(a_long_call_competes_with_its_clipped_length),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
