/* Going to a chart's row, a finding or an iteration shows it. */
#include "app/state.h"
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/traces.h"

enum { MOST_EVENTS = 300000 };

static const char jacobi[] = "sample-traces/gpu-jacobi";

static void check_fits(const struct screen *screen, struct range span) {
    struct range window = screen->app->view.selection.window;
    span = range_within(span, trace_range(screen->trace));
    check(window.begin <= span.begin && span.end <= window.end);
    check(range_length(window) <= range_length(span) + range_length(span) / 10 + 2);
}

static void check_shows_target(struct screen *screen, const struct target *target,
                               bool is_finding) {
    struct app *app = screen->app;
    const struct timeline *timeline = app->timeline;
    check(layout_band_of_row(&timeline->layout, rows_find(&timeline->rows, app->view.cursor)) !=
          NONE);
    struct call call = {0};
    if (target->kind == TARGET_CALL || target->kind == TARGET_REGION ||
        target->kind == TARGET_GROUP || target->kind == TARGET_PATH)
        need_call(app, &call, &(struct error){0});
    else if (target->kind == TARGET_WAIT || target->kind == TARGET_TASK ||
             (target->kind == TARGET_SPAN && !is_finding))
        call.span = target->span;
    /* For a call that is most of the run, the row's own moment is shown. */
    if (strstr(buffer_text(&app->notice), "where it costs most"))
        call.span = target->span;
    if (call.span.end > call.span.begin && !app->notice_is_warning)
        check_fits(screen, call.span);
}

static void go_to_rows(struct screen *screen, const char *name) {
    for (size_t i = 0; i < 2 * chart_type_count; i++) {
        const struct chart_type *type = &chart_types[i / 2];
        check_context("%s, %s row of %s", name, i % 2 ? "last" : "first", type->name);
        screen_command(screen, "view timeline");
        screen_command(screen, "view %s", type->name);
        screen_command(screen, "focus on");
        screen_command(screen, i % 2 ? "last-row" : "first-row");
        const struct stored_row *row = pane_selected_row(screen->app);
        if (!row || row->target.kind == TARGET_NONE)
            continue;
        struct target target = row->target;
        uint32_t selected = screen->app->view.chart.row;
        screen_type(screen, "<Enter>");
        check_shows_target(screen, &target, type->report == &findings_report);
        if (screen->app->view.whole)
            continue;
        screen_type(screen, "u");
        check(screen->app->view.whole && screen->app->view.chart.focused);
        check_equal(screen->app->view.chart.row, selected);
    }
}

TEST(a_row_of_any_chart_is_zoomed_to_and_undo_comes_back) {
    static const char *const paths[] = {jacobi, "tests/traces/late-sender"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct screen *screen = screen_open(paths[i], 100, 30);
        go_to_rows(screen, paths[i]);
        screen_close(screen);
    }
}

static void go_to_rows_if_small(const char *anchor) {
    struct trace *trace = load_real_trace(anchor, 2);
    if (!trace)
        return;
    uint64_t events = 0;
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++)
        events += index_tree(trace->index, lane)->events;
    struct screen *screen = screen_of(trace, 100, 30, NULL);
    if (events <= MOST_EVENTS)
        go_to_rows(screen, anchor);
    screen_close(screen);
}

TEST(so_it_is_in_real_archives) {
    for_each_real_trace(go_to_rows_if_small);
}

TEST(an_iteration_fills_the_window_by_its_keys_and_by_its_finding) {
    struct screen *screen = screen_open(jacobi, 100, 30);
    const struct iterations *iterations = &screen->app->iterations;
    screen_type(screen, "I");
    check_bottom(screen, "iteration 25 of 40");
    check_fits(screen, iteration_span(iterations, 24));
    screen_type(screen, ")");
    check_fits(screen, iteration_span(iterations, 25));
    screen_type(screen, "((");
    check_fits(screen, iteration_span(iterations, 23));
    screen_type(screen, "uuuu");
    check(screen->app->view.whole);
    screen_command(screen, "view findings");
    screen_type(screen, "<Enter>");
    struct range span = iteration_span(iterations, 24);
    check_fits(screen, span);
    screen_close(screen);
}

TEST(the_row_stays_selected_in_the_chart_of_the_new_window) {
    struct screen *screen = screen_open("tests/traces/late-sender", 100, 30);
    screen_command(screen, "view profile");
    screen_type(screen, "<Down><Down>");
    uint32_t region = pane_selected_row(screen->app)->target.subject;
    screen_type(screen, "<Enter>");
    check_bottom(screen, "u goes back");
    check(screen->app->view.chart.row != 2);
    check_equal(pane_selected_row(screen->app)->target.subject, region);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_row_of_any_chart_is_zoomed_to_and_undo_comes_back),
        cmocka_unit_test(so_it_is_in_real_archives),
        cmocka_unit_test(an_iteration_fills_the_window_by_its_keys_and_by_its_finding),
        cmocka_unit_test(the_row_stays_selected_in_the_chart_of_the_new_window),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
