/* The small parts that everything else stands on. */
#include "base/buffer.h"
#include "base/files/output.h"
#include "base/map.h"
#include "base/progress.h"
#include "base/text/suggest.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "base/varint.h"
#include "base/workers.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/rng.h"

#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void check_short(struct short_text actual, const char *wanted) {
    assert_string_equal(actual.text, wanted);
}

static void compare_map(uint64_t seed) {
    enum { MOST_KEYS = 2000, OPERATIONS = 20000 };
    check_context("seed %llu", (unsigned long long)seed);
    struct rng rng = {seed};
    uint64_t key_count = rng_scale(&rng, MOST_KEYS);
    uint64_t spacing = (uint64_t)1 << rng_below(&rng, 53);
    uint64_t values[MOST_KEYS];
    memset(values, 0xff, sizeof values);
    size_t count = 0;
    struct map map = {0};
    for (int i = 0; i < OPERATIONS; i++) {
        uint32_t index = rng_below(&rng, key_count);
        uint64_t key = index * spacing - seed % 2; /* Both 0 and UINT64_MAX are keys. */
        uint64_t value = rng_scale(&rng, UINT64_MAX) - 1;
        uint64_t before = values[index];
        check_equal(map_get(&map, key), before);
        if (i % 3 == 0) {
            check_equal(map_put(&map, key, value), before);
        } else if (i % 3 == 1) {
            check_equal(map_remove(&map, key), before);
            value = MAP_ABSENT;
        } else {
            check_equal(map_add(&map, key, value), before == MAP_ABSENT);
            value = before == MAP_ABSENT ? value : before;
        }
        values[index] = value;
        count = count + (value != MAP_ABSENT) - (before != MAP_ABSENT);
        check_equal(map.count, count);
    }
    map_free(&map);
}

TEST(a_map_behaves_like_an_array) {
    for (uint64_t seed = 0; seed < 40; seed++)
        compare_map(seed);
}

TEST(varints_of_every_width_come_back) {
    for (unsigned bits = 0; bits < 64; bits++) {
        for (uint64_t beside = 0; beside < 3; beside++) {
            uint64_t value = ((uint64_t)1 << bits) - beside;
            uint8_t bytes[VARINT_MAX_SIZE];
            const uint8_t *end = varint_put(bytes, zigzag(value));
            const uint8_t *in = bytes;
            check_equal(unzigzag(varint_take(&in)), value);
            check(in == end);
        }
    }
    check_equal(zigzag((uint64_t)-1), 1);
}

TEST(quantities_have_three_digits) {
    check_short(format_duration(0), "0 s");
    check_short(format_duration(0.00221), "2.21 ms");
    check_short(format_duration(-0.000030), "-30 µs");
    check_short(format_duration(0.0009996), "1 ms");
    check_short(format_duration(0.1), "100 ms");
    check_short(format_duration(3600), "3600 s");
    check_short(format_bytes(0), "0 B");
    check_short(format_bytes(1023), "1023 B");
    check_short(format_bytes(65536), "64 KiB");
    check_short(format_bytes(1048575), "1 MiB");
    check_short(format_counted(1, "rank"), "1 rank");
    check_short(format_counted(4096, "rank"), "4,096 ranks");
    check_short(format_counted(1200000, "event"), "1.2 M events");
    check_short(format_count(999999), "1 M");
}

TEST(exact_numbers_lose_no_digit) {
    check_short(format_integer(0), "0");
    check_short(format_grouped(999), "999");
    check_short(format_grouped(1000), "1,000");
    check_short(format_grouped(~(uint128)0), "340,282,366,920,938,463,463,374,607,431,768,211,455");
    check_short(format_seconds(UINT64_MAX, 1000000000, 9), "18446744073.709551615");
    check_short(format_seconds(2, 3, 3), "0.667");
    check_short(format_seconds(19999, 10000, 3), "2.000");
    check_short(format_seconds(5, 2, 0), "3");
    check_short(format_seconds(UINT64_MAX - 1, UINT64_MAX, 18), "1.000000000000000000");
    check_equal(exact_decimals(1000), 9);
    check_equal(exact_decimals(1000000000), 9);
    check_equal(exact_decimals(2400000000), 10);
}

static void check_printable(const char *text, const char *wanted, int width) {
    char printed[64] = "";
    FILE *out = fmemopen(printed, sizeof printed, "w");
    text_print(out, text);
    fclose(out);
    assert_string_equal(printed, wanted);
    check_equal(text_width(text), width);
}

TEST(any_bytes_become_printable_text) {
    check_printable("main", "main", 4);
    check_printable("\u4e16e\u0301", "\u4e16e\u0301", 3);
    check_printable("\x1b[m\n\x7f", "\ufffd[m\ufffd\ufffd", 5);
    check_printable("\xc2\x9b", "\ufffd", 1);                 /* CSI as one character. */
    check_printable("\xc0\xaf", "\ufffd\ufffd", 2);           /* Overlong. */
    check_printable("\xed\xa0\x80", "\ufffd\ufffd\ufffd", 3); /* A surrogate. */
    check_printable("a\xe2\x82", "a\ufffd\ufffd", 3);         /* Cut short. */
    check_printable("\u202ex\u202c", "\ufffdx\ufffd", 3);     /* Right-to-left override. */
}

TEST(a_buffer_grows_and_clears) {
    buffer text = {0};
    assert_string_equal(buffer_text(&text), "");
    buffer_add(&text, "a");
    buffer_format(&text, "%500d", 7);
    check_equal(strlen(buffer_text(&text)), 501);
    buffer_clear(&text);
    assert_string_equal(buffer_text(&text), "");
    buffer_add_bytes(&text, "xyz", 2);
    assert_string_equal(buffer_text(&text), "xy");
    array_free(&text);
}

TEST(a_mistyped_word_gets_the_nearest_one) {
    static const char *const names[] = {"info", "profile", "matrix"};
    struct error error;
    size_t chosen = 0;
    check(choose_word("MATRIX", names, COUNT_OF(names), "report", &chosen, &error));
    check_equal(chosen, 2);
    check(!choose_word("porfile", names, COUNT_OF(names), "report", &chosen, &error));
    assert_string_equal(error.message, "unknown report 'porfile'; did you mean 'profile'? "
                                       "(one of: info, profile, matrix)");
    char *endless = string_format("matrix%9000s", "");
    struct suggestion suggestion = {.typed = endless};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        suggestion_offer(&suggestion, names[i]);
    assert_string_equal(suggestion.best, "matrix");
    free(endless);
}

static void check_content(const char *path, const char *wanted) {
    byte_array content = file_read(path);
    assert_string_equal((const char *)content.items, wanted);
    array_free(&content);
}

static struct output start_output(const char *path, const char *text) {
    struct output output;
    struct error error;
    check(output_open(&output, path, &error));
    fputs(text, output.stream);
    return output;
}

TEST(an_output_appears_whole_or_not_at_all) {
    const char *folder = scratch_folder();
    const char *path = path_in(folder, "out");
    struct error error;
    file_write(path, "old", 3);
    struct output output = start_output(path, "abandoned");
    output_abandon(&output);
    check_content(path, "old");

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    output = start_output(path, "over the quota");
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max});
    bool finished = output_finish(&output, &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    check(!finished);
    check_contains(error.message, "/out: File too large");
    check_content(path, "old");

    output = start_output(path, "new");
    check(output_finish(&output, &error));
    check_content(path, "new");
    check(remove(path) == 0 && rmdir(folder) == 0); /* So no temporary file was left. */
    check(!output_open(&output, path, &error));
    check_contains(error.message, "/out: No such file");
}

TEST(an_output_keeps_a_symbolic_link) {
    const char *folder = scratch_folder();
    const char *link = path_in(folder, "link");
    check_equal(symlink("target", link), 0);
    struct error error;
    struct output output = start_output(link, "new");
    check(output_finish(&output, &error));
    check_content(path_in(folder, "target"), "new");
}

enum { JOBS = 1000, THREADS = 4 };

struct terminal_requests {
    atomic_int runs[JOBS];
    atomic_int busy[THREADS];
    atomic_int clashes;
    size_t cancel_at;
    cancel_token cancel;
};

static void run_terminal_request(void *context, size_t job, unsigned worker) {
    struct terminal_requests *terminal_requests = context;
    terminal_requests->clashes += terminal_requests->busy[worker]++;
    terminal_requests->runs[job]++;
    if (job == terminal_requests->cancel_at)
        terminal_requests->cancel = true;
    terminal_requests->busy[worker]--;
}

TEST(workers_run_each_job_once_until_cancelled) {
    struct terminal_requests all = {.cancel_at = JOBS};
    workers_run(THREADS, JOBS, run_terminal_request, &all, &all.cancel);
    check_equal(all.clashes, 0);
    struct terminal_requests some = {.cancel_at = 10};
    workers_run(1, JOBS, run_terminal_request, &some, &some.cancel);
    for (size_t job = 0; job < JOBS; job++) {
        check_equal(all.runs[job], 1);
        check_equal(some.runs[job], job <= 10);
    }
}

TEST(lines_break_between_words_or_else_within_them) {
    const char *rest = "one two three\nincomprehensible x";
    const char *const wanted[] = {"one two", "three", "incompr", "ehensib", "le x"};
    for (size_t i = 0; i < COUNT_OF(wanted); i++) {
        char *line = text_take_line(&rest, 7);
        assert_string_equal(line, wanted[i]);
        free(line);
    }
    check(!*rest);
    rest = "ab";
    free(text_take_line(&rest, 0));
    assert_string_equal(rest, "b");
}

static void note_progress(void *text, const char *doing, double fraction) {
    buffer_format(text, "%s %.2f;", doing ? doing : "done", fraction);
}

TEST(progress_is_shown_only_once_work_has_taken_a_while) {
    buffer shown = {0};
    struct progress progress;
    progress_begin(&progress, (struct progress_display){note_progress, &shown}, "work", 4);
    progress.last_shown_ms += 3600000;
    progress_add(&progress, 1);
    progress_end(&progress);
    check_equal(shown.count, 0);
    progress.last_shown_ms -= 7200000;
    progress_add(&progress, 2);
    progress_end(&progress);
    assert_string_equal(buffer_text(&shown), "work 0.75;done 1.00;");
    array_free(&shown);
}

int main(void) {
    setenv("LC_ALL", "C", true);
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_behaves_like_an_array),
        cmocka_unit_test(varints_of_every_width_come_back),
        cmocka_unit_test(quantities_have_three_digits),
        cmocka_unit_test(exact_numbers_lose_no_digit),
        cmocka_unit_test(any_bytes_become_printable_text),
        cmocka_unit_test(lines_break_between_words_or_else_within_them),
        cmocka_unit_test(progress_is_shown_only_once_work_has_taken_a_while),
        cmocka_unit_test(a_buffer_grows_and_clears),
        cmocka_unit_test(a_mistyped_word_gets_the_nearest_one),
        cmocka_unit_test(an_output_appears_whole_or_not_at_all),
        cmocka_unit_test(an_output_keeps_a_symbolic_link),
        cmocka_unit_test(workers_run_each_job_once_until_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
