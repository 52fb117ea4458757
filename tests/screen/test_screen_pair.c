/* Two runs on one screen. */
#include "app/diff_view.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/writers/script.h"

#include <string.h>

enum { COLUMNS = 140, ROWS = 44 };

/* A tick is a millisecond in A, and half of one in B. In milliseconds:
 *
 *        MPI_Init   step    step    step                 MPI_Finalize
 *     A  0-10       10-30   30-50   50-70                70-80
 *     B  0-30       30-40   40-50   50-100, save 100-130 130-140 */
static struct screen *open_pair(void) {
    struct trace_writer *a = trace_writer_new(1);
    struct trace_writer *b = trace_writer_new(1);
    trace_writer_set_clock(a, 1000);
    trace_writer_set_clock(b, 2000);
    struct screen *screen = memory_new(1, sizeof *screen);
    screen->trace = load_scripts(a, "0 +MPI_Init 10 - +step 30 - +step 50 - +step 70 - "
                                    "+MPI_Finalize 80 -");
    struct trace *second = load_scripts(b, "0 +MPI_Init 60 - +step 80 - +step 100 - +step 200 - "
                                           "+save 260 - +MPI_Finalize 280 -");
    struct look look = {.depth = COLOURS_TRUE};
    screen->app = app_new(screen->trace, "before", look);
    app_start_diff(screen->app, app_new(second, "after", look));
    app_resize(screen->app, (struct screen_size){.columns = COLUMNS, .rows = ROWS});
    check(app_catch_up(screen->app, &(struct error){0}));
    screen_draw(screen);
    return screen;
}

static struct app *run_b(const struct screen *screen) {
    return app_other(screen->app);
}

static void close_pair(struct screen *screen) {
    struct trace *second = run_b(screen)->unfiltered;
    app_free(run_b(screen));
    trace_close(second);
    screen_close(screen);
}

#define check_window(app, from, to)                                                                \
    (check_equal((app)->view.selection.window.begin, from),                                        \
     check_equal((app)->view.selection.window.end, to))

/* Of the cell where a run's lane has this name. */
static const struct glyph_cell *cell_of(struct screen *screen, const char *run, const char *name,
                                        int *column) {
    int row = screen_row_of(screen, run);
    while (row < ROWS && !strstr(screen_line(screen, row), name))
        row++;
    *column = screen_column_of(screen, row, name);
    return screen_cell(screen, *column, row);
}

TEST(the_runs_line_up_at_the_end_of_init_in_the_same_colours) {
    struct screen *screen = open_pair();
    check_row(screen, 0, "> A: ");
    check_shows(screen, "aligned at MPI_Init's end");
    screen_command(screen, "time 5ms:25ms");
    check_window(screen->app, 5, 25);
    check_window(run_b(screen), 50, 90);
    int columns[2];
    const struct glyph_cell *upper = cell_of(screen, "A: ", "step", &columns[0]);
    const struct glyph_cell *lower = cell_of(screen, "B: ", "step", &columns[1]);
    check_equal(columns[0], columns[1]);
    check_equal(upper->background, lower->background);
    close_pair(screen);
}

TEST(they_line_up_at_the_start_or_at_a_call) {
    struct screen *screen = open_pair();
    screen_command(screen, "align start");
    screen_command(screen, "time 20ms:40ms");
    check_window(run_b(screen), 40, 80);
    screen_command(screen, "align step:2");
    screen_command(screen, "time 30ms:40ms");
    check_window(run_b(screen), 80, 100);
    screen_command(screen, "align step:4");
    check_bottom(screen, "before has 3 calls of step");
    check_shows(screen, "aligned at step:2");
    screen_command(screen, "goto 60ms");
    screen_type(screen, "@");
    check_shows(screen, "aligned at step:3");
    close_pair(screen);
}

TEST(they_zoom_apart_and_together_again) {
    struct screen *screen = open_pair();
    screen_command(screen, "time 10ms:30ms");
    screen_type(screen, "&");
    check_shows(screen, "zoomed apart");
    screen_command(screen, "time 40ms:50ms");
    check_window(run_b(screen), 60, 100);
    screen_type(screen, "&");
    check_window(run_b(screen), 120, 140);
    close_pair(screen);
}

TEST(a_key_or_a_click_makes_the_other_run_the_active_one) {
    struct screen *screen = open_pair();
    screen_type(screen, "`");
    check_shows(screen, "> B: ");
    check(app_request(screen->app).trace == run_b(screen)->trace);
    screen_command(screen, "time 40ms:60ms");
    check_window(screen->app, 20, 40);
    screen_click(screen, COLUMNS / 2, screen_row_of(screen, "rank 0"));
    check_shows(screen, "> A: ");
    check(app_request(screen->app).trace == screen->trace);
    close_pair(screen);
}

TEST(the_check_of_a_chart_is_of_the_active_run) {
    struct screen *screen = open_pair();
    struct error error;
    check(app_run_option(screen->app, "run", "b", &error));
    check(app_run_option(screen->app, "region", "save", &error));
    check(app_check_chart(screen->app, &error) && app_check_subject(screen->app, &error));
    close_pair(screen);
}

TEST(filters_and_other_charts_hold_for_both) {
    struct screen *screen = open_pair();
    screen_command(screen, "hide step");
    screen_command(screen, "view profile");
    check_words(screen, "MPI_Init MPI 1 10 ms");
    check_words(screen, "save application 1 30 ms");
    check_equal(screen_row_with_words(screen, "step application"), -1);
    close_pair(screen);
}

TEST(the_comparison_follows_the_zoom) {
    struct screen *screen = open_pair();
    screen_command(screen, "view compare");
    check_shows(screen, "140 ms against 80 ms");
    check_words(screen, "MPI_Init 10 ms 30 ms +20 ms");
    screen_command(screen, "time init:finalize");
    check_shows(screen, "100 ms against 60 ms");
    check_words(screen, "step 60 ms 70 ms +10 ms");
    screen_command(screen, "time 60ms:90ms");
    check_words(screen, "step 10 ms 20 ms +10 ms");
    screen_command(screen, "time 20ms:40ms");
    check_shows(screen, "are both 20 ms long");
    screen_type(screen, "D");
    check_shows(screen, "compare by group");
    close_pair(screen);
}

TEST(enter_goes_to_the_region_in_a_run_that_has_it) {
    struct screen *screen = open_pair();
    screen_command(screen, "view compare");
    check_words(screen, "save 0 s 30 ms +30 ms B");
    screen_type(screen, "<Down><Down><Enter>");
    check_shows(screen, "> A: ");
    check_status(screen, "step");
    screen_type(screen, "u<Home><Enter>");
    check_shows(screen, "> B: ");
    check_status(screen, "save");
    check_words(screen, "save 0 s 30 ms +30 ms B");
    screen_command(screen, "by metric");
    screen_type(screen, "<Tab><Enter>");
    check_bottom(screen, "no place in the timeline");
    check_shows(screen, "> B: ");
    close_pair(screen);
}

TEST(any_size_can_be_drawn) {
    struct screen *screen = open_pair();
    screen_command(screen, "view compare");
    for (int rows = 1; rows < ROWS; rows++)
        for (int columns = 10; columns < 260; columns += 41)
            screen_resize(screen, columns, rows);
    check_shows(screen, "140 ms against 80 ms");
    close_pair(screen);
}

TEST(one_run_says_that_it_takes_two) {
    struct screen *screen = screen_open("tests/traces/late-sender", COLUMNS, ROWS);
    screen_command(screen, "view compare");
    check_bottom(screen, "compare is for two runs, as in: tview A B");
    screen_type(screen, "`");
    check_bottom(screen, "for two runs");
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_runs_line_up_at_the_end_of_init_in_the_same_colours),
        cmocka_unit_test(they_line_up_at_the_start_or_at_a_call),
        cmocka_unit_test(they_zoom_apart_and_together_again),
        cmocka_unit_test(a_key_or_a_click_makes_the_other_run_the_active_one),
        cmocka_unit_test(the_check_of_a_chart_is_of_the_active_run),
        cmocka_unit_test(filters_and_other_charts_hold_for_both),
        cmocka_unit_test(the_comparison_follows_the_zoom),
        cmocka_unit_test(enter_goes_to_the_region_in_a_run_that_has_it),
        cmocka_unit_test(any_size_can_be_drawn),
        cmocka_unit_test(one_run_says_that_it_takes_two),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
