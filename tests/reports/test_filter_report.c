/* The report that suggests a Score-P filter. */
#include "analysis/profile/event_bytes.h"
#include "base/text/text.h"
#include "filters/filter.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>

/* A record's id, then its time, or the length and the one byte of a region's id from 1 to 255. */
enum { TIMESTAMP_BYTES = 9, CALL_BYTES = 2 * (TIMESTAMP_BYTES + 3) };

static const struct selection everything = {.window = {0, UINT64_MAX}};

/* Returns a time after the last call. */
static ticks repeat(struct trace_writer *writer, uint32_t rank, ticks time, unsigned calls,
                    ticks length, const char *region) {
    for (unsigned call = 0; call < calls; call++, time += length + 1)
        trace_writer_call(writer, rank, time, time + length, region);
    return time;
}

static struct trace *load_example(void) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_enter(writer, 0, 1, "main");
    ticks time = repeat(writer, 0, 100, 30000, 99, "_Z3getid"); /* Fills several chunks. */
    time = repeat(writer, 0, time, 999, 10, "rare");
    time = repeat(writer, 0, time, 1000, 10000, "slow");
    time = repeat(writer, 0, time, 1000, 9999, "just short");
    for (int i = 0; i < 1000; i++, time += 10) {
        trace_writer_enter(writer, 0, time, "exchange");
        trace_writer_enter(writer, 0, time + 1, "wrapper");
        trace_writer_call(writer, 0, time + 2, time + 3, "MPI_Test");
        trace_writer_leave(writer, 0, time + 4, "wrapper");
        trace_writer_leave(writer, 0, time + 5, "exchange");
    }
    trace_writer_leave(writer, 0, time, "main");
    repeat(writer, 1, 100, 2000, 99, "_Z3getid");
    return trace_writer_load(writer);
}

TEST(short_frequent_regions_without_mpi_beneath_are_suggested) {
    struct trace *trace = load_example();
    struct report_request request = {.trace = trace, .selection = &everything};
    struct kept_table table = table_keep("filter", &request);
    check_equal(table.rows, 2);
    check_equal(table_number(&table, 0, "calls"), 32000);
    check_equal(table_number(&table, 0, "bytes"), 32000 * CALL_BYTES);
    check_equal(table_cell(&table, 0, "per_call_s")->real * 1e9 + 0.5, 99);
    check_equal(table.targets.items[0].subject, region_named(trace, "get(int, double)"));
    kept_table_free(&table);

    char *text = printed_report("filter", &request, FORMAT_TEXT);
    check_contains(text, "# Saves 773 KiB, 86.8% of the selection's event bytes, with 2 regions.\n"
                         "SCOREP_REGION_NAMES_BEGIN\n  # get(int, double): ");
    check_contains(text, "750 KiB (84.2%)\n  EXCLUDE MANGLED _Z3getid\n");
    check_contains(text, "\n  EXCLUDE just\\ short\nSCOREP_REGION_NAMES_END\n");
    free(text);
    trace_close(trace);
}

TEST(only_the_selection_counts) {
    struct trace *trace = load_example();
    struct selection selection = {.window = {50100, 150100}, .ranks = {1, {{1, 1, 1}}}};
    struct kept_table table =
        table_keep("filter", &(struct report_request){.trace = trace, .selection = &selection});
    check_equal(table.rows, 1);
    check_equal(table_number(&table, 0, "calls"), 1000);
    check_equal(table_number(&table, 0, "bytes"), 1000 * CALL_BYTES);
    check(table_cell(&table, 0, "share")->real == 1);
    kept_table_free(&table);
    trace_close(trace);
}

TEST(filters_leave_regions_out_but_change_no_figure) {
    struct trace *trace = load_example();
    struct filter_text text = {.hide = "MPI_*\njust*\n", .where = "rank == 0"};
    struct error error;
    struct filter *filter = filter_new(trace->definitions, &text, NULL, &(buffer){0}, &error);
    struct trace *shown = trace_filter(trace, predicate_of_filters(filter), NULL, &error);
    struct kept_table table =
        table_keep("filter", &(struct report_request){.trace = shown, .selection = &everything});
    check_equal(table.rows, 1);
    check_equal(table_number(&table, 0, "calls"), 32000);
    check_equal(table_number(&table, 0, "bytes"), 32000 * CALL_BYTES);
    kept_table_free(&table);
    trace_close(shown);
    filter_free(filter);
    trace_close(trace);
}

TEST(counters_count_for_the_call_that_they_come_with) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 1, "main");
    const OTF2_Type type = OTF2_TYPE_UINT64;
    const OTF2_MetricValue value = {.unsigned_int = 1};
    OTF2_EvtWriter_Metric(trace_writer_events(writer, 0), NULL, 10, 0, 1, &type, &value);
    trace_writer_call(writer, 0, 10, 11, "with");
    OTF2_EvtWriter_Metric(trace_writer_events(writer, 0), NULL, 19, 0, 1, &type, &value);
    trace_writer_call(writer, 0, 20, 21, "without");
    struct trace *trace = trace_writer_load(writer);
    struct event_bytes bytes =
        event_bytes_measure(&(struct report_request){.trace = trace, .selection = &everything});
    enum { METRIC_BYTES = 7 }; /* Id, length, metric, count, type, and two for the value. */
    check_equal(bytes.by_region[region_named(trace, "with")], CALL_BYTES + METRIC_BYTES);
    check_equal(bytes.by_region[region_named(trace, "without")], CALL_BYTES);
    free(bytes.by_region);
    trace_close(trace);
}

/* Reads the report's text back as a filter file. */
static struct filter *suggested_filter(const struct trace *trace) {
    char *text = printed_report(
        "filter", &(struct report_request){.trace = trace, .selection = &everything}, FORMAT_TEXT);
    check(!strpbrk(text, "\033\r\t\xff"));
    const char *path = path_in(scratch_folder(), "suggested.filt");
    file_write(path, text, strlen(text));
    free(text);
    struct error error;
    struct filter_file *file = filter_file_read(path, &error);
    check(file != NULL);
    buffer warnings = {0};
    struct filter *filter =
        filter_new(trace->definitions, &(struct filter_text){0}, file, &warnings, &error);
    assert_string_equal(buffer_text(&warnings), "");
    filter_file_free(file);
    return filter;
}

TEST(the_text_hides_exactly_the_suggested_regions) {
    static const struct {
        const char *name;
        unsigned calls;
        bool kept;
    } regions[] = {
        {"operator*", 1000, false},     {"operator+", 1, true},
        {"f[ab]?", 1000, false},        {"fa!", 1, true},
        {"lambda #1", 1000, false},     {"lambda", 1, true},
        {"INCLUDE", 1000, false},       {"mangled", 1000, false},
        {"ends in \\", 1000, false},    {"x\n\033[2J\xff", 1000, false},
        {"no\xc2\xa0gap", 1000, false}, {"größe", 1000, false},
        {"a\tb", 1000, true},           {"a-b", 1, true}, /* No pattern tells these two apart. */
    };
    struct trace_writer *writer = trace_writer_new(1);
    ticks time = 1;
    for (size_t i = 0; i < COUNT_OF(regions); i++)
        time = repeat(writer, 0, time, regions[i].calls, 5, regions[i].name);
    struct trace *trace = trace_writer_load(writer);
    struct filter *filter = suggested_filter(trace);
    const struct filter_predicate *predicate = predicate_of_filters(filter);
    for (size_t i = 0; i < COUNT_OF(regions); i++) {
        check_context("region %zu", i);
        struct call_facts call = {.region = region_named(trace, regions[i].name)};
        check_equal(predicate->keeps_call(predicate->context, &call), regions[i].kept);
    }
    filter_free(filter);
    trace_close(trace);
}

TEST(a_sampled_trace_gets_no_suggestion) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t context = trace_writer_context(writer, "hot", NONE);
    for (ticks time = 1; time <= 2000; time++)
        OTF2_EvtWriter_CallingContextSample(trace_writer_events(writer, 0), NULL, time, context, 2,
                                            0);
    struct trace *trace = trace_writer_load(writer);
    char *text = printed_report(
        "filter", &(struct report_request){.trace = trace, .selection = &everything}, FORMAT_TEXT);
    check_contains(text, "# This trace is sampled");
    check_contains(text, "SCOREP_REGION_NAMES_BEGIN\nSCOREP_REGION_NAMES_END\n");
    free(text);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(short_frequent_regions_without_mpi_beneath_are_suggested),
        cmocka_unit_test(only_the_selection_counts),
        cmocka_unit_test(filters_leave_regions_out_but_change_no_figure),
        cmocka_unit_test(counters_count_for_the_call_that_they_come_with),
        cmocka_unit_test(the_text_hides_exactly_the_suggested_regions),
        cmocka_unit_test(a_sampled_trace_gets_no_suggestion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
