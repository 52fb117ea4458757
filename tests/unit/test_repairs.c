/* Lanes that loading mends: stray timestamps, and states that are never ended. Each is held against
 * the trace that it should have been, also when it is read from an index file. */
#include "load/cache/index_writer.h"
#include "load/damage.h"
#include "load/definition_checks.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/rng.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

#include <endian.h>
#include <string.h>

static const ticks second = 1000000000;
static const ticks boot = 1000000000000; /* A clock that counts from the boot. */
static const ticks epoch = 1700000000000000000;

static char *print_calls(const struct trace *trace) {
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    return printed_report("calls", &request, FORMAT_CSV);
}

static void check_same_calls(const struct trace *trace, const struct trace *wanted) {
    char *own = print_calls(trace);
    char *others = print_calls(wanted);
    check(strcmp(own, others) == 0);
    check_equal(range_length(trace_range(trace)), range_length(trace_range(wanted)));
    check(!index_is_stale(trace->index));
    free(own);
    free(others);
}

/* Returns the mended trace, for the caller to close. */
static struct trace *check_mended(const char *folder, const char *wanted_folder) {
    struct trace *wanted = load_trace(wanted_folder, 1);
    struct trace *trace = load_trace(folder, 1);
    check_same_calls(trace, wanted);

    struct error error;
    const char *file = path_in(folder, "index");
    struct index_contents contents = {.index = trace->index,
                                      .path_count = paths_count(trace->index->paths),
                                      .processes = &single_process};
    check(index_file_write(&contents, file, NULL, &error));
    struct trace *indexed = trace_open_with(
        folder, (struct trace_options){.threads = 1, .clock_mode = CLOCKS_RAW, .index_file = file},
        &error);
    trace_wait(indexed, -1);
    check(indexed->index->file.items);
    check_same_calls(indexed, wanted);
    trace_close(indexed);
    close_without_anomalies(wanted);
    return trace;
}

struct timed_run {
    ticks start;
    uint32_t events;
    uint32_t odd_event; /* Of rank 0. */
    bool is_declared;
};

/* Rank 1's events lie 1 µs apart, and so do rank 0's, but that the odd one has `odd_time`. */
static const char *write_timed_run(struct timed_run run, ticks odd_time) {
    struct trace_writer *writer = trace_writer_new(2);
    if (run.is_declared)
        trace_writer_declare(writer, run.start, 1000 * (ticks)run.events);
    for (uint32_t i = 0; i < run.events; i++)
        for (uint32_t rank = 0; rank < 2; rank++)
            (i % 2 ? trace_writer_leave : trace_writer_enter)(writer, rank,
                                                              run.start + 1000 * (ticks)i, "work");
    /* libotf2 writes no time that runs backwards. */
    const char *folder = trace_writer_finish(writer);
    byte_array file = file_read(path_in(folder, "run/0.evt"));
    uint64_t stamp = htole64(run.start + 1000 * (ticks)run.odd_event);
    uint8_t *place = memmem(file.items, file.count, &stamp, sizeof stamp);
    check(place);
    stamp = htole64(odd_time);
    memcpy(place, &stamp, sizeof stamp);
    file_write(path_in(folder, "run/0.evt"), file.items, file.count);
    array_free(&file);
    return folder;
}

static void check_set_aside(struct timed_run run, ticks stray) {
    check_context("%llu at event %u of %u", (unsigned long long)stray, run.odd_event, run.events);
    ticks neighbour = run.start + 1000 * (ticks)(run.odd_event ? run.odd_event - 1 : 1);
    struct trace *trace =
        check_mended(write_timed_run(run, stray), write_timed_run(run, neighbour));
    check_equal(anomaly_count(trace, ANOMALY_STRAY_TIME), 1);
    check_equal(trace->index->anomalies.count, 1);
    check_equal(damage_count(trace), 1);
    trace_close(trace);
}

TEST(a_stray_time_is_set_aside_wherever_it_stands) {
    const ticks strays[] = {0, UINT64_C(1) << 63, UINT64_MAX, UINT64_C(1) << 62};
    struct rng rng = {1};
    for (uint32_t events = 4; events < 5000; events *= 30) {
        for (size_t i = 0; i < 3 * COUNT_OF(strays); i++) {
            const uint32_t places[] = {0, 1 + (uint32_t)rng_below(&rng, events - 2), events - 1};
            struct timed_run run = {rng_percent(&rng, 50) ? boot : epoch, events, places[i % 3],
                                    rng_percent(&rng, 50)};
            check_set_aside(run, strays[i / 3]);
        }
    }
}

TEST(a_flipped_bit_is_stray_if_later_events_or_the_definitions_show_it) {
    check_set_aside((struct timed_run){boot, 1000, 500, false}, boot + second);
    check_set_aside((struct timed_run){boot, 1000, 999, true}, boot + 3600 * second);
}

static struct trace_writer *write_two_ranks(ticks first_start, ticks second_start) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_call(writer, 0, first_start, first_start + 100, "work");
    trace_writer_call(writer, 1, second_start, second_start + 70, "work");
    return writer;
}

TEST(a_lane_of_negative_times_is_moved_to_the_start) {
    struct trace *trace = check_mended(trace_writer_finish(write_two_ranks(boot, -boot)),
                                       trace_writer_finish(write_two_ranks(boot, boot)));
    check_equal(anomaly_count(trace, ANOMALY_STRAY_TIME), 2);
    trace_close(trace);
}

TEST(a_kernel_does_not_begin_long_before_its_process) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t stream = trace_writer_stream(writer, 0);
    trace_writer_call(writer, 0, 20 * second, 30 * second, "main");
    trace_writer_call(writer, stream, 0, 21 * second, "a_kernel");
    trace_writer_call(writer, stream, 22 * second, 29 * second, "a_kernel");
    struct trace *trace = trace_writer_load(writer);
    check_equal(anomaly_count(trace, ANOMALY_STRAY_TIME), 1);
    check_equal(trace_range(trace).begin, 20 * second);
    trace_close(trace);
}

TEST(long_pauses_and_odd_clocks_are_not_stray) {
    close_without_anomalies(trace_writer_load(write_two_ranks(-boot, -boot)));
    close_without_anomalies(
        trace_writer_load(write_two_ranks(boot, boot + second * 3600 * 24 * 500)));
    for (uint32_t ranks = 1; ranks <= 2; ranks++) {
        struct trace_writer *writer = trace_writer_new(ranks);
        for (uint32_t rank = 0; rank < ranks; rank++) {
            trace_writer_call(writer, rank, 0, boot, "read_input");
            trace_writer_call(writer, rank, boot, boot + 10, "work");
        }
        close_without_anomalies(trace_writer_load(writer));
    }
}

TEST(stray_clock_properties_are_named_and_not_believed) {
    const ticks huge = UINT64_C(1) << 63;
    const struct range declared[] = {{0, 100}, {huge, huge + 100}, {boot, boot + huge}};
    for (size_t i = 0; i < COUNT_OF(declared); i++) {
        struct trace_writer *writer = write_two_ranks(boot, boot);
        trace_writer_declare(writer, declared[i].begin, range_length(declared[i]));
        struct trace *trace = trace_writer_load(writer);
        check_equal(trace_range(trace).begin, boot);
        check_equal(range_length(trace_range(trace)), 101);
        anomaly_list mismatches = check_definitions(trace);
        check(mismatches.count == 1 && mismatches.items->kind == ANOMALY_UNTRUE_LENGTH);
        anomalies_free(&mismatches);
        close_without_anomalies(trace);
    }
}

/* What becomes of the calls that the loop does not end. */
enum rest { ENDED_IN_TIME, LEFT_OPEN, ENDED_BY_RECORDER };

/* On rank 1, every fourth turn skips the end. Ranks 0 and 2 recurse in earnest, which must not
 * affect it, nor be affected. */
static const char *write_loop(const char *region, uint32_t turns, enum rest rest) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_set_creator(writer, rest == ENDED_BY_RECORDER ? "tview record" : "another");
    for (uint32_t rank = 0; rank < 3; rank++)
        trace_writer_enter(writer, rank, 0, "main");
    ticks time = 10;
    for (uint32_t turn = 0; turn < turns; turn++, time += 10) {
        trace_writer_enter(writer, 1, time, region);
        trace_writer_call(writer, 1, time + 1, time + 2, "work");
        if (turn % 4 != 0 || rest == ENDED_IN_TIME)
            trace_writer_leave(writer, 1, time + (turn % 4 != 0 ? 3 : 10), region);
    }
    for (uint32_t i = 0; rest == ENDED_BY_RECORDER && i < turns / 4; i++)
        trace_writer_leave(writer, 1, time, region);
    for (uint32_t rank = 0; rank < 3; rank++) {
        for (ticks i = 0; rank != 1 && i < 6; i++)
            (i < 3 ? trace_writer_enter : trace_writer_leave)(writer, rank, 10 + i, region);
        trace_writer_leave(writer, rank, time, "main");
        OTF2_EvtWriter_ProgramEnd(trace_writer_events(writer, rank), NULL, time, 0);
    }
    return trace_writer_finish(writer);
}

static void check_loop(const char *region, uint32_t turns, enum rest rest) {
    check_context("%u turns of %s, rest %d", turns, region, rest);
    struct trace *trace =
        check_mended(write_loop(region, turns, rest), write_loop(region, turns, ENDED_IN_TIME));
    check_equal(anomaly_count(trace, ANOMALY_UNENDED_STATE), turns / 4);
    check_equal(trace->index->anomalies.count, 1);
    check_contains(trace->index->anomalies.items->detail, region);
    check_equal(damage_count(trace), 0);
    trace_close(trace);
}

TEST(an_unended_call_ends_where_the_next_begins) {
    for (enum rest rest = LEFT_OPEN; rest <= ENDED_BY_RECORDER; rest++) {
        check_loop("step_state", 8, rest);
        check_loop("function", 400, rest);
        check_loop("step_state", 4 * PATH_MAX_DEPTH + 400, rest);
    }
}

TEST(a_recursion_in_which_the_run_was_killed_stays_one) {
    struct trace_writer *writer = trace_writer_new(2);
    for (ticks time = 0; time < 200; time++)
        trace_writer_enter(writer, 0, time, "descend");
    for (ticks time = 0; time < 10; time++)
        trace_writer_enter(writer, 1, time, "level_state");
    struct trace *trace = trace_writer_load(writer);
    check_equal(anomaly_count(trace, ANOMALY_UNENDED_STATE), 0);
    check_equal(anomaly_count(trace, ANOMALY_UNFINISHED_CALL), 210);
    trace_close(trace);
}

TEST(a_recorded_crash_in_a_deep_recursion_keeps_its_depth) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_set_creator(writer, "tview record");
    for (ticks time = 0; time < 2000; time++)
        trace_writer_enter(writer, 0, time, "descend");
    struct trace *trace = trace_writer_load(writer);
    check_equal(anomaly_count(trace, ANOMALY_UNENDED_STATE), 0);
    check_equal(index_tree(trace->index, 0)->deepest, 2000);
    trace_close(trace);
}

TEST(a_call_that_is_ended_is_not_cut_short_by_an_unended_one) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 0, "main");
    for (ticks time = 1; time <= 5; time++)
        trace_writer_enter(writer, 0, time, "step_state");
    trace_writer_enter(writer, 0, 10, "output");
    trace_writer_call(writer, 0, 11, 12, "step_state");
    trace_writer_leave(writer, 0, 20, "output");
    trace_writer_leave(writer, 0, 30, "main");
    struct trace *trace = trace_writer_load(writer);
    check_equal(anomaly_count(trace, ANOMALY_UNENDED_STATE), 4);
    check_equal(anomaly_count(trace, ANOMALY_STRAY_LEAVE), 0);
    check_equal(index_tree(trace->index, 0)->deepest, 4);
    check_equal(trace->index->anomalies.items->kind, ANOMALY_MISSING_LEAVE);
    assert_string_equal(trace->index->anomalies.items->detail, "first 'step_state'");
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_stray_time_is_set_aside_wherever_it_stands),
        cmocka_unit_test(a_flipped_bit_is_stray_if_later_events_or_the_definitions_show_it),
        cmocka_unit_test(a_lane_of_negative_times_is_moved_to_the_start),
        cmocka_unit_test(a_kernel_does_not_begin_long_before_its_process),
        cmocka_unit_test(long_pauses_and_odd_clocks_are_not_stray),
        cmocka_unit_test(stray_clock_properties_are_named_and_not_believed),
        cmocka_unit_test(an_unended_call_ends_where_the_next_begins),
        cmocka_unit_test(a_recursion_in_which_the_run_was_killed_stays_one),
        cmocka_unit_test(a_recorded_crash_in_a_deep_recursion_keeps_its_depth),
        cmocka_unit_test(a_call_that_is_ended_is_not_cut_short_by_an_unended_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
