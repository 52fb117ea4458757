/* Times and lists of ranks, as users type them. */
#include "filters/quantity.h"
#include "filters/ranks.h"
#include "filters/times.h"
#include "tests/support/check.h"
#include "tests/support/rng.h"
#include "tests/support/writers/trace_writer.h"

static const ticks zero = 1700000000000000000;
static const ticks second = 1000000000;
static const ticks length = 7200000000000; /* Two hours. */

/* On a slow clock that many ticks take years, and the last would count as stray. */
static ticks length_at(uint64_t ticks_per_second) {
    return SMALLER(length, ticks_per_second * 1000000);
}

static struct trace *load_run(uint64_t ticks_per_second, const char *init, const char *finalize) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_set_clock(writer, ticks_per_second);
    trace_writer_call(writer, 0, zero, zero + 300, init);
    trace_writer_call(writer, 1, zero + 10, zero + 200, init);
    trace_writer_call(writer, 0, zero + 5000, zero + length_at(ticks_per_second) - 1, finalize);
    trace_writer_call(writer, 1, zero + 6000, zero + 7000, finalize);
    return trace_writer_load(writer);
}

static struct trace *load_usual_run(void) {
    return load_run(second, "MPI_Init", "MPI_Finalize");
}

static void check_time(const struct trace *trace, const char *text, ticks wanted) {
    check_context("'%s'", text);
    struct error error;
    ticks time = 0;
    check(check_time_syntax(text, &error) &&
          parse_time(trace, trace_range(trace).end, text, &time, &error));
    check_equal(time - zero, wanted);
}

static void check_window(const struct trace *trace, const char *text, ticks begin, ticks end) {
    check_context("'%s'", text);
    struct error error;
    struct range window = {0};
    check(check_window_syntax(text, &error) &&
          parse_window(trace, trace_range(trace).end, text, &window, &error));
    check_equal(window.begin - zero, begin);
    check_equal(window.end - zero, end);
}

static void check_no_window(const struct trace *trace, const char *text, const char *reason) {
    check_context("'%s'", text);
    struct error error;
    struct range window;
    check(!parse_window(trace, trace_range(trace).end, text, &window, &error));
    check_contains(error.message, reason);
}

TEST(times_are_read_to_the_tick) {
    struct trace *trace = load_usual_run();
    check_time(trace, "0", 0);
    check_time(trace, "1.5", 3 * second / 2);
    check_time(trace, " 200 ms ", second / 5);
    check_time(trace, ".5MS", 500000);
    check_time(trace, "30us", 30000);
    check_time(trace, "30µs", 30000);
    check_time(trace, "5.5ns", 6);
    check_time(trace, "5.49ns", 5);
    check_time(trace, "2min", 120 * second);
    check_time(trace, "1h", 3600 * second);
    check_time(trace, "1e-3", 1000000);
    check_time(trace, "7199.999999999s", length - 1);
    check_time(trace, "1.00000000000000000000000000001h", 3600 * second);
    check_time(trace, "10%", length / 10);
    check_time(trace, "100%", length - 1);
    trace_close(trace);
}

TEST(a_time_past_the_end_is_refused) {
    static const char *const texts[] = {"2h", "101%", "100.01%", "1e30h", "18446744073.709551616"};
    struct trace *trace = load_usual_run();
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        check_context("'%s'", texts[i]);
        struct error error;
        ticks time = 0;
        check(!parse_time(trace, trace_range(trace).end, texts[i], &time, &error));
        check_contains(error.message, "after the trace's end, at 7199.999999999s");
    }
    trace_close(trace);
}

TEST(what_is_no_time_is_refused_before_loading) {
    static const char *const texts[] = {"",    "s", "-1s",   "1..2", "1 parsec", "1e",   "1e99",
                                        "1:2", ".", "0x10s", "nan",  "1e 3",     "1s 2s"};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        check_context("'%s'", texts[i]);
        struct error error;
        check(!check_time_syntax(texts[i], &error));
        check_contains(error.message, "1.5s");
    }
}

TEST(windows_may_be_open_and_are_clipped_to_the_trace) {
    struct trace *trace = load_usual_run();
    check_window(trace, "1.5s:1.6s", 1500000000, 1600000000);
    check_window(trace, "200ms:", second / 5, length);
    check_window(trace, ":1ns", 0, 1);
    check_window(trace, ":", 0, length);
    check_window(trace, "10%:100%", length / 10, length);
    check_window(trace, "75%:", length / 4 * 3 - 1, length);
    check(!check_window_syntax("2s:1500ms", &(struct error){0}));
    check_window(trace, "1h:1e30h", length / 2, length);
    check_no_window(trace, "1s", "FROM:TO");
    check_no_window(trace, "1s:2s:3s", "not a time");
    check_no_window(trace, "2s:1s", "empty");
    check_no_window(trace, "1s:1000ms", "empty");
    check_no_window(trace, "3h:", "after the trace's end");
    trace_close(trace);
}

TEST(a_window_with_one_unit_for_two_ends_is_refused) {
    struct trace *trace = load_usual_run();
    static const char *const ambiguous[] = {"10:20%", "10%:20", "10:20ms", "10ms:20", "1 : 2 min"};
    for (size_t i = 0; i < COUNT_OF(ambiguous); i++) {
        check(!check_window_syntax(ambiguous[i], &(struct error){0}));
        check_no_window(trace, ambiguous[i], "ambiguous");
    }
    check_window(trace, "0:20ms", 0, second / 50);
    check_window(trace, "1:2", second, 2 * second);
    check_window(trace, "1:2s", second, 2 * second);
    check_window(trace, "1s:100%", second, length);
    check_window(trace, "init:2", 300, 2 * second);
    trace_close(trace);
}

TEST(init_and_finalize_are_those_of_the_last_rank_to_get_there) {
    static const char *const spellings[][2] = {{"MPI_Init", "MPI_Finalize"},
                                               {"MPI_Init_thread", "MPI_FINALIZE"},
                                               {"mpi_init_", "mpi_finalize_"}};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct trace *trace = load_run(second, spellings[i][0], spellings[i][1]);
        check_window(trace, "init:finalize", 300, 6000);
        trace_close(trace);
    }
    struct trace *trace = load_run(second, "MPI_Initialized", "MPI_Finalized");
    check_no_window(trace, "init:", "no call of MPI_Init");
    check_no_window(trace, ":finalize", "no call of MPI_Finalize");
    trace_close(trace);
}

TEST(an_exact_time_reads_back_on_any_clock) {
    static const uint64_t clocks[] = {1,          3,          1000000,    999999999,    1000000000,
                                      1000000001, 2399998123, 9999999999, 1000000000000};
    for (size_t i = 0; i < COUNT_OF(clocks); i++) {
        struct trace *trace = load_run(clocks[i], "MPI_Init", "MPI_Finalize");
        struct rng rng = {i};
        for (int round = 0; round < 2000; round++) {
            ticks offset = rng_scale(&rng, length_at(clocks[i])) - 1;
            check_time(trace, exact_time(trace, zero + offset).text, offset);
        }
        trace_close(trace);
    }
    struct trace *trace = load_usual_run();
    struct short_text shortest = exact_time(trace, zero + 3 * second / 2);
    assert_string_equal(shortest.text, "1.5s");
    trace_close(trace);
}

/* `members` has a bit for each of the first 64 ranks. */
static void check_ranks(const char *text, uint64_t members, const char *formatted) {
    check_context("'%s'", text);
    struct error error;
    struct rank_set set;
    check(parse_ranks(text, &set, &error));
    for (uint32_t rank = 0; rank < 64; rank++)
        check_equal(rank_set_holds(&set, rank), members >> rank & 1);
    buffer again = {0};
    format_ranks(&set, &again);
    assert_string_equal(buffer_text(&again), formatted);
    array_free(&again);
}

TEST(a_size_with_a_bare_letter_is_a_power_of_1024) {
    uint64_t size = 0;
    check(parse_byte_size("2G", &size) && size == 2147483648);
    check(parse_byte_size("2GB", &size) && size == 2000000000);
    check(parse_byte_size("1.5 k", &size) && size == 1536);
    check(!parse_byte_size("2Gbit", &size));
}

TEST(lists_of_ranks_are_read_and_written) {
    check_ranks("0-3,8,16-63:4", 0x111111111111010f, "0-3,8,16-63:4");
    check_ranks(" 1 , 4 - 5 ", 0x32, "1,4-5");
    check_ranks("60-", 0xf000000000000000, "60-");
    check_ranks("1-:2", 0xaaaaaaaaaaaaaaaa, "1-:2");
    check_ranks("2-2:5", 0x4, "2");
    check_ranks("ALL", UINT64_MAX, "all");
}

TEST(what_is_no_list_of_ranks_is_refused) {
    static const char *const texts[] = {"",     "-1",  "3-1", "1,",         ",1",           "0-3:0",
                                        "0-3:", "1:2", "a",   "4294967295", "0-4294967296", "1 2"};
    struct error error;
    struct rank_set set;
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        check_context("'%s'", texts[i]);
        check(!parse_ranks(texts[i], &set, &error));
        check_contains(error.message, "not a list of ranks");
    }
    buffer many = {0};
    for (int rank = 0; rank <= RANK_SET_MAX_RUNS; rank++)
        buffer_format(&many, "%s%d", rank ? "," : "", rank);
    check(!parse_ranks(buffer_text(&many), &set, &error));
    check_contains(error.message, "use ranges");
    array_free(&many);
}

TEST(ranks_must_begin_within_the_trace) {
    struct trace *trace = load_usual_run();
    struct error error;
    struct rank_set set;
    check(parse_ranks("1-99", &set, &error) && check_ranks_exist(&set, trace->definitions, &error));
    check(parse_ranks("0,2", &set, &error) && !check_ranks_exist(&set, trace->definitions, &error));
    assert_string_equal(error.message, "there is no rank 2: the last is 1");
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_are_read_to_the_tick),
        cmocka_unit_test(a_time_past_the_end_is_refused),
        cmocka_unit_test(what_is_no_time_is_refused_before_loading),
        cmocka_unit_test(windows_may_be_open_and_are_clipped_to_the_trace),
        cmocka_unit_test(a_window_with_one_unit_for_two_ends_is_refused),
        cmocka_unit_test(init_and_finalize_are_those_of_the_last_rank_to_get_there),
        cmocka_unit_test(an_exact_time_reads_back_on_any_clock),
        cmocka_unit_test(a_size_with_a_bare_letter_is_a_power_of_1024),
        cmocka_unit_test(lists_of_ranks_are_read_and_written),
        cmocka_unit_test(what_is_no_list_of_ranks_is_refused),
        cmocka_unit_test(ranks_must_begin_within_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
