/* Hovering, double clicks, the arrows of the labels, and panning. */
#include "app/diff_view.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/traces.h"

#define MS ((ticks)1000000)

/* The lane's own row then shows its innermost calls. */
static struct screen *open_late_sender(void) {
    return screen_open_configured("tests/traces/late-sender", 100, 24, "expand none");
}

static int column_of_time(const struct screen *screen, ticks time) {
    struct area plot = screen_plot(screen);
    struct range window = screen_window(screen);
    return plot.x + (int)((time - window.begin) * (ticks)plot.width / range_length(window));
}

static int row_of_lane(const struct app *app, uint32_t lane) {
    const struct timeline *timeline = app->timeline;
    uint32_t band = layout_band_of_row(&timeline->layout, timeline->rows.row_of_lane[lane]);
    return timeline->layout.bands.items[band].y / 2;
}

static void hover_over_receive(struct screen *screen) {
    screen_mouse(screen, INPUT_HOVER, column_of_time(screen, 50 * MS), row_of_lane(screen->app, 1));
}

TEST(hovering_tells_of_the_call_and_changes_nothing) {
    struct screen *screen = open_late_sender();
    char *status = string_copy(screen_line(screen, STATUS_ROW));
    hover_over_receive(screen);
    check_bottom(screen, "pointer: rank 1  0.0");
    check_bottom(screen, "MPI_Recv  42 ms");
    check_status(screen, status);
    screen_mouse(screen, INPUT_HOVER, 50, 0);
    check_lacks(screen, "pointer");
    check(!app_hover(screen->app, 51, 0));
    hover_over_receive(screen);
    screen_type(screen, "u");
    check_bottom(screen, "nothing to undo");
    check_lacks(screen, "pointer");
    free(status);
    screen_close(screen);
}

TEST(hovering_leaves_a_notice_a_prompt_the_help_and_a_chart_alone) {
    static const char *const covers[] = {":ti", "?", "1:pane full<Enter>"};
    struct screen *screen = open_late_sender();
    screen_type(screen, "u");
    hover_over_receive(screen);
    check_bottom(screen, "nothing to undo");
    check_status(screen, "pointer: rank 1");
    screen_close(screen);
    for (size_t i = 0; i < COUNT_OF(covers); i++) {
        screen = open_late_sender();
        struct area plot = screen_plot(screen);
        screen_type(screen, covers[i]);
        char *before = string_copy(screen_text(screen));
        screen_mouse(screen, INPUT_HOVER, plot.x + 5, plot.y);
        assert_string_equal(screen_text(screen), before);
        free(before);
        screen_close(screen);
    }
}

TEST(hovering_over_the_other_run_does_not_switch_to_it) {
    struct screen *screen = screen_open("tests/traces/late-sender", 100, 40);
    struct trace *second = load_trace("tests/traces/late-sender", 2);
    struct app *other = app_new(second, "after", screen->app->look);
    app_start_diff(screen->app, other);
    check(app_catch_up(screen->app, &(struct error){0}));
    screen_draw(screen);
    screen_mouse(screen, INPUT_HOVER, column_of_time(screen, 50 * MS), row_of_lane(other, 1));
    check_bottom(screen, "pointer: B rank 1");
    check(app_active(other) == screen->app);
    app_free(other);
    screen_close(screen);
    trace_close(second);
}

TEST(a_double_click_fits_the_call) {
    struct screen *screen = open_late_sender();
    screen_double_click(screen, column_of_time(screen, 50 * MS), row_of_lane(screen->app, 1));
    check_status(screen, "MPI_Recv  42 ms");
    ticks length = range_length(screen_window(screen));
    check(length > 42 * MS && length < 47 * MS);
    screen_type(screen, "u");
    check(screen->app->view.whole);
    screen_close(screen);
}

TEST(a_click_on_an_arrow_folds_and_unfolds) {
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 120, 40);
    screen_click(screen, 4, screen_row_of(screen, "▾ rank 1"));
    screen_click(screen, 0, screen_row_of(screen, "▾ rank 1"));
    check_shows(screen, "▾ rank 0");
    screen_click(screen, 0, screen_row_of(screen, "▸ rank 1"));
    check_shows(screen, "▾ rank 1");
    screen_type(screen, "Z");
    screen_click(screen, 0, screen_row_of(screen, "▸ "));
    check_shows(screen, "▾ rank 1");
    screen_close(screen);
}

static void drag(struct screen *screen, enum input_kind press, int row, int columns) {
    int start = screen_plot(screen).x + screen_plot(screen).width / 2;
    screen_mouse(screen, press, start, row);
    screen_mouse(screen, INPUT_DRAG, start + columns / 2, row);
    screen_mouse(screen, INPUT_DRAG, start + columns, row + 1);
}

TEST(the_axis_and_the_other_buttons_drag_the_lanes_along_as_one_change) {
    for (int way = 0; way < 3; way++) {
        struct screen *screen = open_late_sender();
        screen_command(screen, "time 40ms:60ms");
        struct area plot = screen_plot(screen);
        int row = way ? plot.y : screen->app->timeline->layout.axis_y / 2;
        drag(screen, way ? INPUT_GRAB : INPUT_PRESS, row, 10);
        if (way < 2) /* The last release is lost. */
            screen_mouse(screen, INPUT_RELEASE, plot.x + plot.width / 2 + 10, row);
        check_equal(screen_window(screen).begin, 40 * MS - 200 * MS / (ticks)plot.width);
        check_equal(range_length(screen_window(screen)), 20 * MS);
        screen_type(screen, "u");
        check_equal(screen_window(screen).begin, 40 * MS);
        screen_close(screen);
    }
}

TEST(the_window_follows_a_drag_in_the_overview) {
    struct screen *screen = open_late_sender();
    screen_command(screen, "time 10ms:20ms");
    drag(screen, INPUT_PRESS, screen->app->timeline->layout.overview_y / 2,
         screen_plot(screen).width / 4);
    check(range_holds(screen_window(screen), 75 * MS));
    check_equal(range_length(screen_window(screen)), 10 * MS);
    screen_close(screen);
}

TEST(the_sideways_wheel_pans_up_to_the_ends) {
    struct screen *screen = open_late_sender();
    struct area plot = screen_plot(screen);
    screen_mouse(screen, INPUT_WHEEL_RIGHT, plot.x, plot.y);
    check_bottom(screen, "zoom in to pan");
    screen_command(screen, "time 1ms:21ms");
    screen_mouse(screen, INPUT_WHEEL_RIGHT, plot.x, plot.y);
    check_equal(screen_window(screen).begin, 3 * MS);
    screen_mouse(screen, INPUT_WHEEL_LEFT, plot.x, plot.y);
    screen_mouse(screen, INPUT_WHEEL_LEFT, plot.x, plot.y);
    check_equal(screen_window(screen).begin, 0);
    check_equal(screen_window(screen).end, 20 * MS);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(hovering_tells_of_the_call_and_changes_nothing),
        cmocka_unit_test(hovering_leaves_a_notice_a_prompt_the_help_and_a_chart_alone),
        cmocka_unit_test(hovering_over_the_other_run_does_not_switch_to_it),
        cmocka_unit_test(a_double_click_fits_the_call),
        cmocka_unit_test(a_click_on_an_arrow_folds_and_unfolds),
        cmocka_unit_test(the_axis_and_the_other_buttons_drag_the_lanes_along_as_one_change),
        cmocka_unit_test(the_window_follows_a_drag_in_the_overview),
        cmocka_unit_test(the_sideways_wheel_pans_up_to_the_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
