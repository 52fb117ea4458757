/* Filters in the viewer. known_run.h has the figures. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/writers/known_run.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>

static const char *known_run;

static struct screen *open_known(const char *keys) {
    struct screen *screen = screen_open(known_run, 120, 40);
    screen_type(screen, keys);
    return screen;
}

static void write_filter_file(const char *path, const char *excluded) {
    char *text = string_format(
        "SCOREP_REGION_NAMES_BEGIN\r\nEXCLUDE %s\r\nSCOREP_REGION_NAMES_END\r\n", excluded);
    file_write(path, text, strlen(text));
    free(text);
}

TEST(a_hidden_calls_time_goes_to_its_caller_in_timeline_and_chart) {
    struct screen *screen = open_known("g13ms<Enter>");
    check_status(screen, "main › solve › step");
    screen_command(screen, "hide solve");
    check_status(screen, "main › step");
    screen_type(screen, "1");
    check_words(screen, "main application 3 300 ms 228 ms");
    check_row(screen, screen_filter_row(screen), "hide solve");
    screen_close(screen);
}

TEST(h_hides_the_selected_row_or_else_the_call_under_the_cursor) {
    struct screen *screen = open_known("g13ms<Enter>1jH");
    check_row(screen, screen_filter_row(screen), "hide solve");
    screen_type(screen, "<Tab>H");
    check_row(screen, screen_filter_row(screen), "hide solve, step");
    check_words(screen, "main application 3 300 ms 242 ms");
    screen_close(screen);
}

TEST(h_hides_no_other_region_than_one_named_like_a_glob_or_a_keyword) {
    static const char *const names[] = {"f*", "off", "f[o]o", " foo"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct trace_writer *writer = trace_writer_new(1);
        trace_writer_call(writer, 0, 0, 900, names[i]);
        trace_writer_call(writer, 0, 900, 1000, "foo");
        struct screen *screen = screen_of(trace_writer_load(writer), 120, 40, NULL);
        screen_type(screen, "1H");
        check_words(screen, "› foo application 1 100 ns 100 ns 100.0%");
        screen_type(screen, "y");
        check_contains(screen->request.text, "--hide '");
        screen_close(screen);
    }
}

TEST(filters_add_up_and_come_off_one_by_one_or_all_at_once) {
    struct screen *screen = open_known("1:only s*<Enter>:hide setup<Enter>Wduration > 3ms<Enter>");
    check_row(screen, screen_filter_row(screen), "only s*  hide setup  where duration > 3ms");
    check_words(screen, "step application 2 12 ms");
    check_words(screen, "solve application 3 110 ms 98 ms");
    check_lacks(screen, "main");
    screen_command(screen, "where off");
    check_row_lacks(screen, screen_filter_row(screen), "where");
    check_words(screen, "step application 3 14 ms");
    screen_type(screen, ":ranks 0<Enter>X");
    check_equal(screen_row_with_words(screen, "whole run ["), 2); /* Under the headline. */
    check_words(screen, "main application 3 300 ms 132 ms");
    screen_type(screen, "u");
    check_row(screen, 0, "ranks 0 of 3");
    check_words(screen, "solve application 1 30 ms 22 ms");
    screen_type(screen, "U");
    check_words(screen, "solve application 3 110 ms 96 ms");
    screen_close(screen);
}

TEST(a_message_filter_leaves_the_calls) {
    struct screen *screen = open_known("");
    check_shows(screen, "2 messages");
    screen_type(screen, ":messages bytes > 2KiB<Enter>1");
    check_shows(screen, "1 message");
    check_words(screen, "MPI_Send MPI 2 3 ms");
    screen_close(screen);
}

TEST(a_filter_file_is_read_again_when_named_again) {
    const char *path = path_in(scratch_folder(), "run.filt");
    write_filter_file(path, "step");
    struct screen *screen = open_known("1");
    screen_command(screen, "filter-file %s", path);
    check_row(screen, screen_filter_row(screen), "filter-file run.filt");
    check_words(screen, "solve application 3 110 ms 110 ms");
    write_filter_file(path, "setup");
    screen_command(screen, "filter-file %s", path);
    check_words(screen, "solve application 3 110 ms 96 ms");
    check_lacks(screen, "setup");
    screen_close(screen);
}

TEST(every_filter_is_named_on_every_screen) {
    static const char *const names[] = {"only", "hide", "where", "messages", "filter-file"};
    const char *path = path_in(scratch_folder(), "run.filt");
    write_filter_file(path, "step");
    struct screen *screen = open_known(":only *e*<Enter>:hide setup<Enter>Wduration > 1ms<Enter>");
    screen_type(screen, ":messages bytes > 2KiB<Enter>:ranks 0,2<Enter>");
    screen_command(screen, "filter-file %s", path);
    for (const char *key = "+167"; *key; key++) {
        screen_type(screen, (char[]){*key, '\0'});
        for (int columns = 40; columns <= 130; columns += 3) {
            screen_resize(screen, columns, columns / 4);
            check_row(screen, 0, "ranks");
            for (size_t i = 0; i < COUNT_OF(names); i++)
                check_row(screen, screen_filter_row(screen), names[i]);
        }
    }
    screen_close(screen);
}

TEST(a_filter_that_matches_nothing_says_so) {
    static const char *const cases[][2] = {
        {"hide slove", "no region matches 'slove'; the nearest is 'solve'"},
        {"only slove", "no call matches the filters"},
        {"where duration > 1s", "no call matches the filters"},
        {"where depth > 0", "the filters hide no call"},
        {"messages bytes > 1MiB", "no message matches the filter"},
        {"ranks 7", "there is no rank 7"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct screen *screen = open_known("");
        screen_command(screen, "%s", cases[i][0]);
        check_shows(screen, cases[i][1]);
        screen_close(screen);
    }
}

TEST(a_wrong_filter_leaves_the_one_before) {
    struct screen *screen = open_known("1");
    screen_command(screen, "where depth < 3");
    screen_command(screen, "where depth < 2 and regoin == main");
    check_shows(screen, "column 15");
    check_shows(screen, "did you mean 'region'");
    screen_command(screen, "filter-file /no/such.filt");
    check_bottom(screen, "such.filt");
    check_row(screen, screen_filter_row(screen), "where depth < 3");
    check_row_lacks(screen, screen_filter_row(screen), "filter-file");
    check_words(screen, "solve application 3 110 ms 110 ms");
    screen_close(screen);
}

TEST(the_hints_offer_to_unfilter_ranks_too) {
    struct screen *screen = open_known("");
    check_lacks(screen, "X unfilter");
    screen_command(screen, "ranks 1");
    check_bottom(screen, "X unfilter");
    screen_close(screen);
}

TEST(the_command_line_takes_away_the_config_files_filters) {
    struct screen *screen =
        screen_open_configured(known_run, 120, 40, "hide setup\nwhere depth < 3\n");
    check_row(screen, screen_filter_row(screen), "hide setup  where depth < 3");
    screen_type(screen, "X:hide s*p<Enter>y");
    check_contains(screen->request.text, "--hide off --hide 's*p' --where off");
    screen_close(screen);
}

int main(void) {
    known_run = write_known_run();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_hidden_calls_time_goes_to_its_caller_in_timeline_and_chart),
        cmocka_unit_test(h_hides_the_selected_row_or_else_the_call_under_the_cursor),
        cmocka_unit_test(h_hides_no_other_region_than_one_named_like_a_glob_or_a_keyword),
        cmocka_unit_test(filters_add_up_and_come_off_one_by_one_or_all_at_once),
        cmocka_unit_test(a_message_filter_leaves_the_calls),
        cmocka_unit_test(a_filter_file_is_read_again_when_named_again),
        cmocka_unit_test(every_filter_is_named_on_every_screen),
        cmocka_unit_test(a_filter_that_matches_nothing_says_so),
        cmocka_unit_test(a_wrong_filter_leaves_the_one_before),
        cmocka_unit_test(the_hints_offer_to_unfilter_ranks_too),
        cmocka_unit_test(the_command_line_takes_away_the_config_files_filters),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
