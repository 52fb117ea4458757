/* The viewer on a trace that has not finished loading. */
#include "app/commands/commands.h"
#include "index/tree/build.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#include <unistd.h>

/* With no loader thread, so that the test decides when the events arrive. */
static struct screen *open_unloaded(void) {
    struct error error;
    struct trace *trace = memory_new(1, sizeof *trace);
    trace->archive = archive_open("tests/traces/late-sender", &error);
    check(trace->archive);
    trace->definitions = archive_definitions(trace->archive);
    trace->index = index_new(trace->archive);
    trace->threads = 2;
    trace->analysis = memory_new(1, sizeof *trace->analysis);
    return screen_of(trace, 100, 24, NULL);
}

static void load_lanes(struct screen *screen) {
    struct trace *trace = screen->trace;
    index_build(trace->index, trace->threads, &trace->progress, &trace->stop_loading);
    screen_draw(screen);
}

static void finish_loading(struct screen *screen) {
    screen->trace->range = trace_range(screen->trace);
    atomic_store(&screen->trace->loaded, true);
    struct error error;
    check(app_catch_up(screen->app, &error));
    screen_draw(screen);
}

TEST(keys_work_before_any_lane_is_ready_and_lanes_appear_later) {
    struct screen *screen = open_unloaded();
    check_row(screen, 0, "loading 0%");
    check_row(screen, screen_label_row(screen, "rank 1"), "loading");
    screen_type(screen, "j+");
    check_status(screen, "rank 1");
    check_status(screen, "still loading");
    ticks length = range_length(screen_window(screen));
    load_lanes(screen);
    check_row(screen, 0, "loading");
    check_status(screen, "MPI_Recv");
    finish_loading(screen);
    check_lacks(screen, "loading");
    check_status(screen, "from rank 0");
    check_equal(range_length(screen_window(screen)), length);
    screen_close(screen);
}

TEST(the_headline_waits_for_the_whole_run) {
    struct screen *screen = open_unloaded();
    assert_string_equal(screen_line(screen, 1), "");
    load_lanes(screen);
    assert_string_equal(screen_line(screen, 1), "");
    finish_loading(screen);
    check_row(screen, 1, "application 59%, MPI 41%");
    screen_close(screen);
}

TEST(every_command_can_run_while_loading) {
    struct screen *screen = open_unloaded();
    for (const struct command *command = commands; command < commands + command_count; command++) {
        if (!command->name || command->argument == TAKES_TEXT)
            continue;
        check_context("%s", command->name);
        screen_command(screen, "%s", command->name);
        screen_type(screen, "<Ctrl-G>");
        check_row(screen, 0, "loading");
    }
    screen_close(screen);
}

TEST(a_search_typed_while_loading_is_kept) {
    struct screen *screen = open_unloaded();
    screen_type(screen, "/recv<Enter>");
    check_lacks(screen, "never called");
    load_lanes(screen);
    finish_loading(screen);
    screen_type(screen, "n");
    check_status(screen, "MPI_Recv");
    screen_close(screen);
}

TEST(an_option_that_needs_the_events_waits_for_them) {
    struct screen *screen = open_unloaded();
    struct error error;
    check(app_run_option(screen->app, "time", "init:finalize", &error));
    load_lanes(screen);
    finish_loading(screen);
    check_equal(screen_window(screen).begin, 5000000);
    check_equal(screen_window(screen).end, 95000000);
    screen_close(screen);
}

TEST(a_chart_and_a_filter_chosen_while_loading_apply_afterwards) {
    struct screen *screen = open_unloaded();
    screen_type(screen, "1:only MPI_Recv<Enter>");
    check_row(screen, screen_filter_row(screen), "once loaded: only MPI_Recv");
    check_row(screen, screen_row_of(screen, "── profile") + 1, "loading");
    check_lacks(screen, "reverse");
    load_lanes(screen);
    finish_loading(screen);
    check_words(screen, "› MPI_Recv");
    check_lacks(screen, "compute");
    screen_close(screen);
}

TEST(what_is_gone_from_a_file_that_shrank_is_not_idle) {
    struct trace_writer *writer = trace_writer_new(1);
    for (ticks time = 0; time < 100000; time += 10)
        trace_writer_call(writer, 0, time, time + 10, "work");
    const char *folder = trace_writer_finish(writer);
    struct screen *screen = screen_open_configured(folder, 100, 24, "colors none");
    check_equal(truncate(path_in(folder, "run/0.evt"), 100), 0);
    screen_command(screen, "time 50%%:51%%");
    screen_draw(screen);
    check_row(screen, 0, "files changed");
    check_row(screen, screen_label_row(screen, "rank 0"), "╱╱╱╱");
    check_status(screen, "files changed");
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_is_gone_from_a_file_that_shrank_is_not_idle),
        cmocka_unit_test(keys_work_before_any_lane_is_ready_and_lanes_appear_later),
        cmocka_unit_test(the_headline_waits_for_the_whole_run),
        cmocka_unit_test(every_command_can_run_while_loading),
        cmocka_unit_test(a_search_typed_while_loading_is_kept),
        cmocka_unit_test(an_option_that_needs_the_events_waits_for_them),
        cmocka_unit_test(a_chart_and_a_filter_chosen_while_loading_apply_afterwards),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
