/* Buffer flushes and measurement-off periods: known answers, and random ones by brute force. */
#include "base/buffer.h"
#include "index/query/tracer_overhead.h"
#include "tests/support/check.h"
#include "tests/support/rng.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

static void flush(struct trace_writer *writer, uint32_t location, ticks begin, ticks end) {
    OTF2_EvtWriter_BufferFlush(trace_writer_events(writer, location), NULL, begin, end);
}

static void turn(struct trace_writer *writer, uint32_t location, ticks time, bool on) {
    OTF2_EvtWriter_MeasurementOnOff(trace_writer_events(writer, location), NULL, time,
                                    on ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
}

static bool add_to_text(void *text, enum tracer_overhead_kind kind, struct range span) {
    buffer_format(text, "%s %d-%d;", kind == TRACER_OVERHEAD_FLUSH ? "flush" : "off",
                  (int)span.begin, (int)span.end);
    return true;
}

static void check_periods(const struct trace *trace, uint32_t location, const char *wanted) {
    buffer text = {0};
    tracer_overheads_overlapping(trace->index, lane_at_location(trace, location), ALL_TIME,
                                 add_to_text, &text);
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
}

TEST(a_flush_stalls_one_lane_and_measurement_is_off_for_the_process) {
    struct trace_writer *writer = trace_writer_new(2);
    uint32_t worker = trace_writer_thread(writer, 0);
    uint32_t early = trace_writer_thread(writer, 0);
    turn(writer, 0, 0, true);
    flush(writer, 0, 10, 25);
    turn(writer, 0, 30, false);
    turn(writer, 0, 35, false);
    turn(writer, worker, 40, true);
    flush(writer, 0, 50, 45);
    turn(writer, 0, 60, false);
    trace_writer_call(writer, 0, 65, 70, "last");
    trace_writer_call(writer, worker, 80, 90, "last");
    trace_writer_call(writer, early, 0, 55, "early");
    trace_writer_call(writer, 1, 0, 100, "undisturbed");
    struct trace *trace = trace_writer_load(writer);
    check(tracer_overheads_present(trace->index));
    check_periods(trace, 0, "flush 10-25;flush 50-50;off 30-40;off 60-70;");
    check_periods(trace, worker, "off 30-40;off 60-90;");
    check_periods(trace, early, "off 30-40;");
    check_periods(trace, 1, "");

    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    char *health = printed_report("health", &request, FORMAT_CSV);
    check_contains(health, "buffer_flush,0,0,2,0.000000010,");
    check_contains(health, "(15 ns in all)");
    check_contains(health, "measurement_off,0,0,2,0.000000030,");
    check_contains(health, "(20 ns in all)");
    check_equal(anomaly_count(trace, ANOMALY_MEASUREMENT_OFF), 2);
    free(health);
    trace_close(trace);
}

TEST(turning_measurement_on_distorts_nothing) {
    struct trace_writer *writer = trace_writer_new(1);
    turn(writer, 0, 5, true);
    struct trace *trace = trace_writer_load(writer);
    check(!tracer_overheads_present(trace->index));
    trace_close(trace);
}

TEST(the_end_of_a_flush_is_on_the_corrected_clock) {
    struct trace_writer *writer = trace_writer_new(1);
    OTF2_DefWriter_WriteClockOffset(trace_writer_local_definitions(writer, 0), 0, 1000, 0);
    OTF2_DefWriter_WriteClockOffset(trace_writer_local_definitions(writer, 0), 100, 1100, 0);
    flush(writer, 0, 10, 20);
    struct trace *trace = trace_writer_load(writer);
    check_periods(trace, 0, "flush 1020-1040;");
    trace_close(trace);
}

enum { TICKS = 50000, MOST_MARKS = 200 };

/* Fills in the kinds at each tick. */
static struct trace *load_random_periods(struct rng *rng, uint8_t *truth) {
    struct trace_writer *writer = trace_writer_new(1);
    uint8_t off = 0;
    for (ticks time = 0; time < TICKS; time++) {
        if (rng_below(rng, 200) == 0) {
            off ^= TRACER_OVERHEAD_BIT(TRACER_OVERHEAD_OFF);
            turn(writer, 0, time, !off);
        }
        truth[time] |= off;
        if (rng_below(rng, 100) == 0) {
            ticks end = time + rng_scale(rng, 300) - 1;
            flush(writer, 0, time, end);
            for (ticks inside = time; inside < CLAMP(end, time + 1, TICKS); inside++)
                truth[inside] |= TRACER_OVERHEAD_BIT(TRACER_OVERHEAD_FLUSH);
        }
    }
    trace_writer_call(writer, 0, TICKS, TICKS, "end");
    return trace_writer_load(writer);
}

TEST(random_bins_are_marked_as_by_brute_force) {
    for (uint64_t seed = 1; seed <= 10; seed++) {
        check_context("seed %d", (int)seed);
        struct rng rng = {seed};
        uint8_t *truth = memory_new(TICKS, 1);
        struct trace *trace = load_random_periods(&rng, truth);
        for (int round = 0; round < 200; round++) {
            ticks begin = rng_below(&rng, TICKS);
            struct range window = {begin, begin + rng_scale(&rng, TICKS - begin)};
            struct bins bins = bins_of(window, 1 + rng_below(&rng, MOST_MARKS));
            uint8_t marks[MOST_MARKS] = {0};
            uint8_t wanted[MOST_MARKS] = {0};
            tracer_overheads_mark_bins(trace->index, 0, &bins, marks);
            for (ticks time = window.begin; time < window.end; time++)
                wanted[bins_find(&bins, time)] |= truth[time];
            assert_memory_equal(marks, wanted, MOST_MARKS);
        }
        free(truth);
        trace_close(trace);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_flush_stalls_one_lane_and_measurement_is_off_for_the_process),
        cmocka_unit_test(turning_measurement_on_distorts_nothing),
        cmocka_unit_test(the_end_of_a_flush_is_on_the_corrected_clock),
        cmocka_unit_test(random_bins_are_marked_as_by_brute_force),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
