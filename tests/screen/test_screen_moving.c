/* Moving through time and calls, with keys and the mouse. */
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#define MS ((ticks)1000000)

static struct screen *open_late_sender(void) {
    return screen_open("tests/traces/late-sender", 100, 24);
}

static ticks window_length(const struct screen *screen) {
    return range_length(screen_window(screen));
}

static int cursor_column(const struct screen *screen, int row) {
    for (int column = screen_plot(screen).x; column < screen->grid.columns; column++)
        if (screen_cell(screen, column, row)->attributes & CELL_REVERSE)
            return column;
    return -1;
}

TEST(arrows_and_hjkl_move_the_cursor_by_a_cell) {
    struct screen *screen = open_late_sender();
    int upper = screen_label_row(screen, "rank 0");
    int lower = screen_label_row(screen, "rank 1");
    int start = cursor_column(screen, upper);
    screen_type(screen, "<Right>l");
    check_equal(cursor_column(screen, upper), start + 2);
    screen_type(screen, "<Left>hh<Down><Down><Down>"); /* Past the two rows of its stack. */
    check_equal(cursor_column(screen, lower), start - 1);
    check_equal(cursor_column(screen, upper), -1);
    check_status(screen, "main › MPI_Recv  42 ms");
    screen_type(screen, "jkkkk");
    check_status(screen, "main › compute  50 ms");
    screen_close(screen);
}

TEST(zoom_goes_down_to_one_tick_and_back) {
    struct screen *screen = open_late_sender();
    ticks whole = window_length(screen);
    ticks time = screen_cursor_time(screen);
    screen_type(screen, "+");
    check_equal(window_length(screen), whole / 2);
    screen_repeat(screen, "w", 40);
    check_equal(window_length(screen), 1);
    check_equal(screen_window(screen).begin, time);
    check_bottom(screen, "one tick");
    check_status(screen, "compute");
    screen_type(screen, "<Right>");
    check_equal(screen_window(screen).begin, time + 1);
    screen_type(screen, "-s");
    check_equal(window_length(screen), 4);
    screen_repeat(screen, "-", 40);
    check_equal(window_length(screen), whole);
    screen_type(screen, "+++0");
    check_equal(window_length(screen), whole);
    screen_close(screen);
}

TEST(panning_moves_a_quarter_and_stops_at_the_ends) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "t20ms:40ms<Enter>d");
    check_equal(screen_window(screen).begin, 25 * MS);
    screen_type(screen, "a<Shift-Left>");
    check_equal(screen_window(screen).begin, 15 * MS);
    screen_repeat(screen, "a", 9);
    check_equal(screen_window(screen).begin, 0);
    screen_repeat(screen, "d", 30);
    check_equal(screen_window(screen).end, 100 * MS + 1);
    check_equal(window_length(screen), 20 * MS);
    screen_close(screen);
}

TEST(fitting_a_call_fills_the_window_with_it) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "r1<Enter>f");
    struct range window = screen_window(screen);
    check(window.begin < 29 * MS && window.begin > 26 * MS);
    check(window.end > 71 * MS && window.end < 74 * MS);
    check_status(screen, "MPI_Recv");
    screen_close(screen);
}

TEST(skipping_start_up_shows_init_to_finalize) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "i");
    check_equal(screen_window(screen).begin, 5 * MS);
    check_equal(screen_window(screen).end, 95 * MS);
    screen_close(screen);
}

TEST(goto_and_rank_move_the_cursor_or_say_why_not) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "t0:10ms<Enter>g69.5ms<Enter>");
    check_equal(screen_cursor_time(screen), 69500000);
    check_equal(window_length(screen), 10 * MS);
    check_status(screen, "MPI_Send");
    screen_type(screen, "r1<Enter>");
    check_status(screen, "rank 1");
    screen_type(screen, "r7<Enter>");
    check_bottom(screen, "there is no rank 7");
    screen_type(screen, "gsoon<Enter>");
    check_bottom(screen, "soon");
    check_equal(screen_cursor_time(screen), 69500000);
    screen_close(screen);
}

static struct screen *open_nested_calls(void) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 0, "main");
    trace_writer_call(writer, 0, 100, 200, "first");
    trace_writer_call(writer, 0, 200, 200, "instant");
    trace_writer_enter(writer, 0, 200, "outer");
    trace_writer_call(writer, 0, 300, 400, "inner");
    trace_writer_leave(writer, 0, 500, "outer");
    trace_writer_call(writer, 0, 700, 800, "last");
    trace_writer_leave(writer, 0, 1000, "main");
    return screen_of(trace_writer_load(writer), 100, 24, NULL);
}

TEST(next_and_previous_visit_every_call_even_one_of_no_length) {
    static const char *const order[] = {"first  ", "instant  ", "outer  ", "inner  ", "last  "};
    struct screen *screen = open_nested_calls();
    screen_command(screen, "goto 50ns");
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        screen_type(screen, ".");
        check_status(screen, order[i]);
    }
    screen_type(screen, ".");
    check_bottom(screen, "no later call");
    for (size_t i = COUNT_OF(order) - 1; i-- > 0;) {
        screen_type(screen, ",");
        check_status(screen, order[i]);
    }
    screen_type(screen, ",,");
    check_bottom(screen, "no earlier call");
    screen_close(screen);
}

TEST(the_printed_command_names_a_call_of_no_length) {
    struct screen *screen = open_nested_calls();
    screen_type(screen, "/instant<Enter>y");
    check_contains(screen->request.text, " --depth 2:2 ");
    screen_command(screen, "goto 200ns");
    check_status(screen, "outer");
    screen_command(screen, "depth 2:2");
    check_status(screen, "instant");
    screen_command(screen, "depth 2:99");
    check_bottom(screen, "no event that far");
    screen_close(screen);
}

TEST(caller_and_callee_walk_the_stack) {
    struct screen *screen = open_nested_calls();
    screen_type(screen, "g350ns<Enter>[");
    check_status(screen, "main › outer  300 ns");
    screen_type(screen, "[[");
    check_status(screen, "main  1 µs");
    check_bottom(screen, "outermost");
    screen_type(screen, "]]]");
    check_status(screen, "main › outer › inner  100 ns");
    check_bottom(screen, "makes no calls");
    screen_type(screen, "[.");
    check_status(screen, "main › last");
    screen_close(screen);
}

TEST(undo_and_redo_restore_each_view) {
    static const char *const changes[] = {"+", "d", "e", "jj", "p", "/comp<Enter>",
                                          "b", "R", "S", "F",  "c", ":ranks 1<Enter>"};
    struct screen *screen = open_late_sender();
    char *commands[COUNT_OF(changes) + 1];
    for (size_t i = 0; i <= COUNT_OF(changes); i++) {
        screen_type(screen, i ? changes[i - 1] : "");
        screen_type(screen, "y");
        commands[i] = string_copy(screen->request.text);
    }
    for (size_t i = COUNT_OF(changes); i-- > 0;) {
        screen_type(screen, "uy");
        assert_string_equal(screen->request.text, commands[i]);
        assert_string_not_equal(commands[i], commands[i + 1]);
    }
    screen_type(screen, "u");
    check_bottom(screen, "nothing to undo");
    for (size_t i = 1; i <= COUNT_OF(changes); i++) {
        screen_type(screen, "Uy");
        assert_string_equal(screen->request.text, commands[i]);
    }
    screen_type(screen, "uu+U");
    check_bottom(screen, "nothing to redo");
    for (size_t i = 0; i <= COUNT_OF(changes); i++)
        free(commands[i]);
    screen_close(screen);
}

TEST(a_click_selects_the_call_under_it_even_past_column_223) {
    struct screen *screen = screen_open("tests/traces/late-sender", 300, 24);
    int column = screen_column_at(screen, 85 * MS);
    int row = screen_label_row(screen, "rank 1");
    check(column > 223);
    screen_click(screen, column, row);
    check_equal(cursor_column(screen, row), column);
    check_status(screen, "main › compute  19 ms");
    screen_close(screen);
}

TEST(the_wheel_zooms_at_the_pointer) {
    struct screen *screen = open_late_sender();
    int column = screen_column_at(screen, 80 * MS);
    screen_mouse(screen, INPUT_WHEEL_UP, column, screen_plot(screen).y);
    check_equal(window_length(screen), 50 * MS);
    check(abs(screen_column_at(screen, 80 * MS) - column) <= 1);
    screen_mouse(screen, INPUT_WHEEL_DOWN, column, screen_plot(screen).y);
    check_equal(window_length(screen), 100 * MS);
    screen_close(screen);
}

TEST(a_drag_zooms_to_its_range_and_a_slip_does_not) {
    struct screen *screen = open_late_sender();
    int left = screen_column_at(screen, 20 * MS);
    int right = screen_column_at(screen, 60 * MS);
    screen_mouse(screen, INPUT_PRESS, left, screen_plot(screen).y);
    screen_mouse(screen, INPUT_RELEASE, left + 1, screen_plot(screen).y);
    check_equal(screen_window(screen).begin, 0);
    screen_mouse(screen, INPUT_PRESS, right, screen_plot(screen).y);
    screen_mouse(screen, INPUT_DRAG, left, screen_plot(screen).y);
    check_bottom(screen, "let go");
    screen_mouse(screen, INPUT_RELEASE, left, screen_plot(screen).y);
    struct range window = screen_window(screen);
    check(window.begin <= 20 * MS && window.begin > 18 * MS);
    check(window.end >= 60 * MS && window.end < 62 * MS);
    screen_close(screen);
}

TEST(a_key_ends_a_drag_whose_release_never_came) {
    struct screen *screen = open_late_sender();
    screen_mouse(screen, INPUT_PRESS, 30, screen_plot(screen).y);
    screen_mouse(screen, INPUT_DRAG, 60, screen_plot(screen).y);
    screen_type(screen, "<Escape>");
    check_lacks(screen, "let go");
    screen_mouse(screen, INPUT_RELEASE, 60, screen_plot(screen).y);
    check_equal(screen_window(screen).begin, 0);
    screen_close(screen);
}

TEST(the_mouse_does_nothing_in_a_window_too_small_to_show_lanes) {
    struct screen *screen = screen_open("tests/traces/late-sender", 30, 8);
    ticks whole = window_length(screen);
    screen_mouse(screen, INPUT_WHEEL_UP, 20, 4);
    check_equal(window_length(screen), whole);
    screen_close(screen);
}

TEST(the_overview_marks_the_window_and_a_click_moves_it) {
    struct screen *screen = open_late_sender();
    int row = screen_row_of(screen, "whole run");
    int left = screen_column_at(screen, 40 * MS);
    int right = screen_column_at(screen, 50 * MS);
    int target = screen_column_at(screen, 80 * MS);
    screen_command(screen, "time 40ms:50ms");
    check(abs(screen_column_of(screen, row, "[") - left) <= 1);
    check(abs(screen_column_of(screen, row, "]") - right) <= 1);
    screen_click(screen, target, row);
    check(range_holds(screen_window(screen), 80 * MS));
    check_equal(window_length(screen), 10 * MS);
    screen_close(screen);
}

TEST(resizing_keeps_the_window_and_the_cursor) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "t20ms:40ms<Enter>r1<Enter>");
    ticks time = screen_cursor_time(screen);
    screen_resize(screen, 39, 9);
    check_shows(screen, "too small");
    check_shows(screen, "40x10");
    screen_resize(screen, 40, 10);
    check_status(screen, "rank 1");
    screen_resize(screen, 250, 70);
    check_equal(screen_window(screen).begin, 20 * MS);
    check_equal(screen_cursor_time(screen), time);
    screen_close(screen);
}

TEST(a_cancelled_command_changes_nothing) {
    static const char *const keys[] = {"+", "L", "m", "e", "u", "Enter", "?", "q", "n", "y"};
    struct screen *screen = open_late_sender();
    screen_type(screen, "+/Recv<Enter><Ctrl-L>");
    char *before = string_copy(screen_text(screen));
    cancel_token cancel = true;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        check_context("%s", keys[i]);
        struct input input = {.kind = INPUT_KEY};
        snprintf(input.key, sizeof input.key, "%s", keys[i]);
        app_handle(screen->app, &input, &cancel);
        check_equal(app_take_request(screen->app).kind, REQUEST_NONE);
        check(!app_frame(screen->app, &cancel, &screen->grid));
        screen_draw(screen);
        check_bottom(screen, "cancelled");
        screen_type(screen, "<Ctrl-L>");
        assert_string_equal(screen_text(screen), before);
    }
    screen_type(screen, "uu");
    check_row_lacks(screen, BOTTOM_ROW, "nothing to undo");
    screen_type(screen, "u");
    check_bottom(screen, "nothing to undo");
    free(before);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(arrows_and_hjkl_move_the_cursor_by_a_cell),
        cmocka_unit_test(zoom_goes_down_to_one_tick_and_back),
        cmocka_unit_test(panning_moves_a_quarter_and_stops_at_the_ends),
        cmocka_unit_test(fitting_a_call_fills_the_window_with_it),
        cmocka_unit_test(skipping_start_up_shows_init_to_finalize),
        cmocka_unit_test(goto_and_rank_move_the_cursor_or_say_why_not),
        cmocka_unit_test(next_and_previous_visit_every_call_even_one_of_no_length),
        cmocka_unit_test(the_printed_command_names_a_call_of_no_length),
        cmocka_unit_test(caller_and_callee_walk_the_stack),
        cmocka_unit_test(undo_and_redo_restore_each_view),
        cmocka_unit_test(a_click_selects_the_call_under_it_even_past_column_223),
        cmocka_unit_test(the_wheel_zooms_at_the_pointer),
        cmocka_unit_test(a_drag_zooms_to_its_range_and_a_slip_does_not),
        cmocka_unit_test(a_key_ends_a_drag_whose_release_never_came),
        cmocka_unit_test(the_mouse_does_nothing_in_a_window_too_small_to_show_lanes),
        cmocka_unit_test(the_overview_marks_the_window_and_a_click_moves_it),
        cmocka_unit_test(resizing_keeps_the_window_and_the_cursor),
        cmocka_unit_test(a_cancelled_command_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
