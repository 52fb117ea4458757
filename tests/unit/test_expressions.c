/* --where, --messages, --only and --hide, on the definitions of tests/support/reference/model.h. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/reference/model.h"
#include "tests/support/rng.h"

#include <inttypes.h>
#include <string.h>

static struct definitions definitions;
static struct paths *paths;
static buffer warnings;

static struct filter *compile(enum expression_subject subject, const char *expression) {
    struct filter_text text = {0};
    snprintf(subject == ABOUT_CALLS ? text.where : text.messages, FILTER_TEXT_SIZE, "%s",
             expression);
    buffer_clear(&warnings);
    struct error error;
    struct filter *filter = filter_new(&definitions, &text, NULL, &warnings, &error);
    if (!filter)
        check_failed(__FILE__, __LINE__, "%s", error.message);
    return filter;
}

static bool keeps_call(const char *expression, struct call_facts call) {
    check_context("%s", expression);
    struct filter *filter = compile(ABOUT_CALLS, expression);
    call.paths = paths;
    bool kept =
        predicate_of_filters(filter)->keeps_call(predicate_of_filters(filter)->context, &call);
    filter_free(filter);
    return kept;
}

static bool keeps_message(const char *expression, struct message message) {
    check_context("%s", expression);
    struct filter *filter = compile(ABOUT_MESSAGES, expression);
    bool kept = predicate_of_filters(filter)->keeps_message(predicate_of_filters(filter)->context,
                                                            &message);
    filter_free(filter);
    return kept;
}

static void check_regions(const char *expression, const char *wanted) {
    struct filter_text text = {0};
    snprintf(text.where, sizeof text.where, "%s", expression);
    buffer_clear(&warnings);
    assert_string_equal(model_kept_regions(&text, NULL, &warnings), wanted);
    assert_string_equal(buffer_text(&warnings), "");
}

TEST(names_may_be_bare_quoted_mangled_or_globs) {
    check_regions("region == MPI_*", "M");
    check_regions("region=ns::s*", "n");
    check_regions("region == _ZN2ns5solveEid", "n");
    check_regions("(region == 'ns::solve(int, double)')", "n");
    check_regions("(region == ns::solve(*))", "n");
    check_regions("region == operator[]", "o");
    check_regions("region==!$omp*||region==\"wr?te\"", "!w");
    check_regions("region == !$omp\\ barrier", "!");
    check_regions("region != [mw]*", "noM!a");
    check_regions("group == I/O OR Group == mpi", "Mw");
    check_regions("group == open*", "!");
    check_regions("file == main.c", "m!");
    check_regions("\tfile\xc2\xa0==\xc2\xa0/src/lib/*\r\n", "na");
}

TEST(not_binds_tighter_than_and_and_that_than_or) {
    check_regions("region == axpy or file == main.c and group == OpenMP", "!a");
    check_regions("(region == axpy or file == main.c) and group == OpenMP", "!");
    check_regions("not file == main.c and group == application", "no");
    check_regions("!(file == main.c && group == application)", "noM!wa");
}

TEST(callers_and_depth_come_from_the_stack) {
    uint32_t in_main = paths_child(paths, PATH_ROOT, MODEL_MAIN);
    struct call_facts inner = {.region = MODEL_SEND,
                               .callers = paths_child(paths, in_main, MODEL_SOLVE)};
    struct call_facts outermost = {.region = MODEL_MAIN, .callers = PATH_ROOT};
    check(keeps_call("depth == 3 and caller == ns::* and within == main", inner));
    check(!keeps_call("caller == main or within == MPI_Send or depth in 1-2,4-", inner));
    check(keeps_call("depth == 1 and caller != main and within != main", outermost));
    check(!keeps_call("caller == * or within == *", outermost));
}

static bool keeps_length(const char *expression, ticks duration) {
    return keeps_call(expression, (struct call_facts){.duration = duration});
}

TEST(thresholds_are_exact) {
    check(keeps_length("duration == 1ms and duration = 1000 µs and duration == .001", 1000000));
    check(keeps_length("duration == 1.5 MIN and duration == 0.025h", 90000000000));
    check(keeps_length("duration > 5.5ns and duration >= 5.5ns and duration != 5.5ns", 6));
    check(!keeps_length("duration < 5.5ns or duration <= 5.5ns or duration == 5.5ns", 6));
    check(keeps_length("duration < 5.5ns and duration <= 5.5ns and duration != 5.5ns", 5));
    check(!keeps_length("duration > 5.5ns or duration >= 5.5ns or duration == 5.5ns", 5));
    check(keeps_length("duration < 1.00000000000000000000000000001h", 3600000000000));
    check(keeps_length("duration == 18446744073.709551615", UINT64_MAX));
    check(keeps_length("duration < 1e30h and not duration >= 1e30h", UINT64_MAX));

    definitions.ticks_per_second = 3;
    check(keeps_length("duration > 0.333333333333333333 and duration < 0.333333333333333334", 1));
    definitions.ticks_per_second = 1000000000;
}

TEST(messages_are_judged_by_both_ends) {
    struct message message = {.sent = 100,
                              .received = 350,
                              .bytes = 1 << 20,
                              .sender = 2,
                              .receiver = 4,
                              .communicator = 1,
                              .tag = 7,
                              .matched = true};
    check(keeps_message("sender == 1 and receiver == 3 and rank == 1 and peer == 3", message));
    check(keeps_message("rank != 2 and rank not in 0,2 and tag in 1-9:2", message));
    check(!keeps_message("rank != 1 or rank != 3 or tag in 0-8:2", message));
    check(keeps_message("sender_node == n01 and receiver_node == n02", message));
    check(keeps_message("comm == 'row 1' and communicator != MPI_COMM_*", message));
    check(keeps_message("bytes == 1MiB and bytes == 1024 kib and bytes == 1048.576KB", message));
    check(keeps_message("bytes > 1MB and bytes < 1GB and bytes == 1048576 B", message));
    check(keeps_message("duration == 250ns", message));
    message.communicator = NONE;
    check(!keeps_message("comm == *", message));
}

TEST(a_message_without_a_flight_time_fails_every_comparison_of_it) {
    const char *any = "duration >= 0 or duration != 1";
    check(keeps_message(any, (struct message){.sent = 5, .received = 5, .matched = true}));
    check(!keeps_message(any, (struct message){.sent = 5, .received = 5}));
    check(!keeps_message(any, (struct message){.sent = 5, .received = 4, .matched = true}));
    check(keeps_message("not duration >= 0", (struct message){0}));
}

TEST(the_filter_predicate_asks_for_no_more_than_it_needs) {
    struct filter *filter = compile(ABOUT_MESSAGES, "duration > 0 and rank == 1");
    const struct filter_predicate *predicate = predicate_of_filters(filter);
    check(!predicate->keeps_call && !predicate->needs_durations && !predicate->equivalent_lanes);
    filter_free(filter);

    filter = compile(ABOUT_CALLS, "duration > 0 and rank >= 0");
    predicate = predicate_of_filters(filter);
    check(!predicate->keeps_message && predicate->needs_durations && !predicate->equivalent_lanes);
    filter_free(filter);

    filter = compile(ABOUT_CALLS, "node == n02 or kind == GPU");
    const uint32_t equivalents[MODEL_LANES] = {0, 1, 0, 3, 3, 5};
    assert_memory_equal(predicate_of_filters(filter)->equivalent_lanes, equivalents,
                        sizeof equivalents);
    check(!predicate_of_filters(filter)->needs_durations);
    filter_free(filter);
}

static void check_error(enum expression_subject subject, const char *text, const char *wanted) {
    check_context("%s", text);
    struct error error;
    check(!check_expression_syntax(subject, text, &error));
    check_contains(error.message, wanted);
}

TEST(errors_point_at_the_column_and_suggest) {
    check_error(ABOUT_CALLS, "region == 世 and durtion > 1",
                "column 17: unknown field 'durtion'; did you mean 'duration'?\n"
                "  region == 世 and durtion > 1\n"
                "                   ^");
    static const char *const mistakes[][2] = {
        {"", "column 1: a comparison is needed"},
        {"depth > 1 and or", "column 15: a comparison is needed"},
        {"duration > 1 msec", "column 14: unknown unit 'msec'; did you mean 'sec'?"},
        {"duration > -1", "column 12: a time is needed"},
        {"duration in 1-2", "column 10: one of == != < <= > >= must follow 'duration'"},
        {"group == OpneMP", "column 10: unknown group 'OpneMP'; did you mean 'OpenMP'?"},
        {"kind == cpu", "column 9: unknown lane kind 'cpu'"},
        {"region < a", "column 8: == or != must follow 'region'"},
        {"region == and depth > 1", "column 11: a name or a glob is needed"},
        {"region == 'a", "column 11: this quote is never closed"},
        {"region == a b", "column 13: 'and' or 'or' is needed"},
        {"not (depth > 1", "column 5: this '(' is never closed"},
        {"depth > 1)", "column 10: this ')' closes nothing"},
        {"rank in 3-1", "column 9: a list of"},
        {"bytes > 1", "column 1: 'bytes' is a field of messages; it belongs in --messages"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        check_error(ABOUT_CALLS, mistakes[i][0], mistakes[i][1]);
    check_error(ABOUT_MESSAGES, "depth > 1", "it belongs in --where");
    check_error(ABOUT_MESSAGES, "bytes > 1MiBB", "unknown unit 'MiBB'; did you mean 'MiB'?");
}

TEST(nesting_and_length_are_limited) {
    char text[FILTER_TEXT_SIZE + 1] = "";
    memset(text, '!', 65);
    snprintf(text + 65, sizeof text - 65, "depth == 1");
    check(keeps_length(text + 1, 0));
    check_error(ABOUT_CALLS, text, "column 65: parentheses and 'not' nest at most 64 deep");
    memset(text, '(', FILTER_TEXT_SIZE);
    check_error(ABOUT_CALLS, text, "at most 1023 bytes");
}

static void check_warning(enum expression_subject subject, const char *text, const char *wanted) {
    filter_free(compile(subject, text));
    assert_string_equal(buffer_text(&warnings), wanted);
}

TEST(what_matches_nothing_warns) {
    check_warning(ABOUT_CALLS, "region == MPI_Snd or caller == solv",
                  "--where, column 11: no region matches 'MPI_Snd'; the nearest is 'MPI_Send'\n"
                  "--where, column 32: no region matches 'solv'; the nearest is 'ns::solve'\n");
    check_warning(ABOUT_CALLS, "file == mian.c",
                  "--where, column 9: no file matches 'mian.c'; the nearest is 'main.c'\n");
    check_warning(ABOUT_CALLS, "group == hip",
                  "--where, column 10: no group in this trace matches 'hip'\n");
    check_warning(ABOUT_CALLS, "rank > 3", "--where, column 8: no rank matches; the last is 3\n");
    check_warning(ABOUT_MESSAGES, "comm == row1",
                  "--messages, column 9: no communicator matches 'row1'; the nearest is 'row 1'\n");
}

TEST(hide_wins_over_only) {
    buffer_clear(&warnings);
    struct filter_text text = {.only = "m*\noperator[]\n_ZN2ns*\nwrite\n", .hide = "w*\naxp\n"};
    assert_string_equal(model_kept_regions(&text, NULL, &warnings), "mno");
    assert_string_equal(buffer_text(&warnings),
                        "--hide: no region matches 'axp'; the nearest is 'axpy'\n");
}

TEST(a_name_becomes_a_glob_for_itself) {
    char *glob = glob_for_name("f[*](a\\b?)\n");
    assert_string_equal(glob, "f\\[\\*](a\\\\b\\?)[[:cntrl:]]");
    free(glob);
}

/* Each of the next three writes a random expression, and works out its value for this call. */
struct sample {
    struct rng rng;
    struct call_facts call;
    buffer text;
};

static bool write_number_test(struct sample *sample, const char *field, uint64_t value,
                              const char *unit) {
    static const char *const symbols[] = {"==", "!=", "<", "<=", ">", ">="};
    uint32_t symbol = rng_below(&sample->rng, COUNT_OF(symbols));
    uint64_t halves = rng_below(&sample->rng, 9);
    buffer_format(&sample->text, "%s %s %" PRIu64 "%s%s", field, symbols[symbol], halves / 2,
                  halves % 2 ? ".5" : "", unit);
    int order = COMPARE(2 * value, halves);
    const bool answers[] = {order == 0, order != 0, (order < 0), order <= 0, order > 0, order >= 0};
    return answers[symbol];
}

static bool write_comparison(struct sample *sample) {
    const struct call_facts *call = &sample->call;
    const struct path *callers = paths_get(paths, call->callers);
    uint32_t region = BUILT_IN_REGIONS + rng_below(&sample->rng, MODEL_REGIONS - BUILT_IN_REGIONS);
    const char *name = definitions.regions.items[region].name;
    switch (rng_below(&sample->rng, 6)) {
    case 0:
        return write_number_test(sample, "duration", call->duration, "ns");
    case 1:
        return write_number_test(sample, "depth", callers->depth + 1U, "");
    case 2:
        return write_number_test(sample, "rank", rank_of(&definitions, call->lane), "");
    case 3:
        buffer_format(&sample->text, "region != '%s'", name);
        return call->region != region;
    case 4:
        buffer_format(&sample->text, "caller == '%s'", name);
        return callers->region == region;
    default:
        buffer_format(&sample->text, "within == '%s'", name);
        return paths_find_region(paths, call->callers, region) != NONE;
    }
}

static bool write_expression(struct sample *sample, unsigned levels) {
    bool any_before = false;
    bool all = true;
    for (uint32_t left = 1 + rng_below(&sample->rng, 3); left-- > 0;) {
        bool negated = rng_percent(&sample->rng, 30);
        bool nested = levels > 0 && rng_percent(&sample->rng, 40);
        buffer_format(&sample->text, "%s%s", negated ? "not " : "", nested ? "(" : "");
        all &=
            (nested ? write_expression(sample, levels - 1) : write_comparison(sample)) != negated;
        buffer_add(&sample->text, nested ? ")" : "");
        if (left == 0)
            break;
        bool is_or = rng_percent(&sample->rng, 50);
        buffer_add(&sample->text, is_or ? " or " : " and ");
        any_before |= is_or && all;
        all |= is_or;
    }
    return any_before || all;
}

TEST(random_expressions_agree_with_a_plain_evaluator) {
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        struct sample sample = {.rng = {seed}};
        sample.call.lane = rng_below(&sample.rng, MODEL_LANES);
        sample.call.region = rng_below(&sample.rng, MODEL_REGIONS);
        sample.call.duration = rng_below(&sample.rng, 5);
        for (uint32_t depth = rng_below(&sample.rng, 5); depth > 0; depth--)
            sample.call.callers =
                paths_child(paths, sample.call.callers, rng_below(&sample.rng, MODEL_REGIONS));
        bool wanted = write_expression(&sample, 2);
        if (keeps_call(buffer_text(&sample.text), sample.call) != wanted)
            check_failed(__FILE__, __LINE__, "wrong answer for seed %" PRIu64, seed);
        array_free(&sample.text);
    }
}

TEST(a_damaged_expression_is_read_or_refused_in_three_lines) {
    static const char noise[] = "()!'\"\\=<&| \n\xff\xc2[e.";
    size_t refused = 0;
    for (uint64_t seed = 1; seed <= 5000; seed++) {
        check_context("seed %" PRIu64, seed);
        struct sample sample = {.rng = {seed}};
        write_expression(&sample, 1);
        for (int i = 0; i < 2; i++)
            sample.text.items[rng_below(&sample.rng, sample.text.count)] =
                noise[rng_below(&sample.rng, sizeof noise)];
        struct error error;
        if (check_expression_syntax(ABOUT_CALLS, sample.text.items, &error)) {
            filter_free(compile(ABOUT_CALLS, sample.text.items));
        } else {
            size_t breaks = 0;
            for (const char *next = error.message; *next; next++)
                breaks += *next == '\n';
            check_equal(breaks, 2);
            refused++;
        }
        array_free(&sample.text);
    }
    check(refused > 0 && refused < 5000);
}

int main(void) {
    text_start();
    definitions = model_definitions();
    paths = paths_new();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_may_be_bare_quoted_mangled_or_globs),
        cmocka_unit_test(not_binds_tighter_than_and_and_that_than_or),
        cmocka_unit_test(callers_and_depth_come_from_the_stack),
        cmocka_unit_test(thresholds_are_exact),
        cmocka_unit_test(messages_are_judged_by_both_ends),
        cmocka_unit_test(a_message_without_a_flight_time_fails_every_comparison_of_it),
        cmocka_unit_test(the_filter_predicate_asks_for_no_more_than_it_needs),
        cmocka_unit_test(errors_point_at_the_column_and_suggest),
        cmocka_unit_test(nesting_and_length_are_limited),
        cmocka_unit_test(what_matches_nothing_warns),
        cmocka_unit_test(hide_wins_over_only),
        cmocka_unit_test(a_name_becomes_a_glob_for_itself),
        cmocka_unit_test(random_expressions_agree_with_a_plain_evaluator),
        cmocka_unit_test(a_damaged_expression_is_read_or_refused_in_three_lines),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    array_free(&warnings);
    paths_free(paths);
    definitions_free(&definitions);
    return failures;
}
