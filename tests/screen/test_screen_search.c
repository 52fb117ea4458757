/* Searching, marks, markers and the ruler. */
#include "app/hit_count.h"
#include "app/state.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#define MS ((ticks)1000000)

static struct screen *open_late_sender(void) {
    return screen_open("tests/traces/late-sender", 100, 24);
}

TEST(patterns_are_text_globs_or_regexes_with_smart_case) {
    static const char *const cases[][2] = {{"recv", "MPI_Recv"},
                                           {"Send", "MPI_Send"},
                                           {"mpi_f*e", "MPI_Finalize"},
                                           {"MPI_?nit", "MPI_Init"},
                                           {"^c.+e$", "compute"},
                                           {"^(mpi_)+(se?nd)*$|^x$", "MPI_Send"},
                                           {"barrier|finalize", "MPI_Finalize"}};
    struct screen *screen = open_late_sender();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        screen_type(screen, "g0<Enter>/");
        screen_type(screen, cases[i][0]);
        screen_type(screen, "<Enter>");
        check_status(screen, cases[i][1]);
    }
    screen_type(screen, "/RECV<Enter>");
    check_bottom(screen, "RECV");
    check_status(screen, "MPI_Finalize");
    screen_close(screen);
}

TEST(a_regex_that_would_hang_the_library_is_not_tried) {
    static const char *const cases[][2] = {
        {"x++++++++++++++++++++++++++++++++++++", "too intricate"},
        {"(((\\B$)+()(^|$))?()*)*", "too intricate"},
        {"^(((x?|y?)(x?|y?)(x?|y?))+)+", "too intricate"},
        {"(x{999}){999}", "not supported"},
        {"(x*)*\\1", "not supported"}};
    struct screen *screen = open_late_sender();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        screen_type(screen, "/");
        screen_type(screen, cases[i][0]);
        screen_type(screen, "<Enter>");
        check_bottom(screen, cases[i][1]);
    }
    screen_close(screen);
}

TEST(hits_are_visited_in_order_and_wrap_into_the_next_lane) {
    static const ticks begins[] = {5, 19, 73, 5, 18, 72, 5};
    struct screen *screen = open_late_sender();
    screen_type(screen, "n");
    check_bottom(screen, "no search");
    screen_type(screen, "/compute<Enter>");
    for (size_t i = 0; i < COUNT_OF(begins); i++) {
        check_equal(screen_cursor_time(screen), begins[i] * MS);
        check_status(screen, i / 3 == 1 ? "rank 1" : "rank 0");
        screen_type(screen, "n");
    }
    for (size_t i = COUNT_OF(begins); i-- > 0;) {
        screen_type(screen, "N");
        check_equal(screen_cursor_time(screen), begins[i] * MS);
    }
    screen_close(screen);
}

TEST(hits_are_counted_in_the_ranks_shown_and_under_filters) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "/compute<Enter>");
    check_bottom(screen, "hit 1 of 6");
    screen_type(screen, "nnn");
    check_bottom(screen, "hit 4 of 6; no later hit in that lane");
    screen_type(screen, "N");
    check_bottom(screen, "hit 3 of 6");
    screen_command(screen, "ranks 1");
    screen_type(screen, "/compute<Enter>");
    check_bottom(screen, "hit 1 of 3");
    screen_command(screen, "ranks all");
    screen_command(screen, "where duration > 15ms");
    screen_type(screen, "/compute<Enter>");
    check_bottom(screen, " of 3");
    atomic_store(&screen->trace->loaded, false);
    atomic_store(&screen->app->trace->loaded, false);
    screen_type(screen, "n");
    check_bottom(screen, "at least 3 hits; still loading");
    atomic_store(&screen->trace->loaded, true);
    atomic_store(&screen->app->trace->loaded, true);
    screen_close(screen);
}

/* The lanes have many leaves, and calls of no length that share their tick. */
TEST(the_number_of_a_hit_is_that_of_the_steps_that_lead_to_it) {
    enum { CALLS = 20000, STRIDE = 97 };
    struct trace_writer *writer = trace_writer_new(2);
    for (uint32_t call = 0; call < 2 * CALLS; call++)
        trace_writer_call(writer, call % 2, call / 9, call / 9, call % 5 ? "needle" : "hay");
    struct screen *screen = screen_of(trace_writer_load(writer), 100, 24, NULL);
    screen_type(screen, "/needle<Enter>");
    check_bottom(screen, "hit 1 of 32,000");
    const struct region_set *regions = &screen->app->timeline->hits.set;
    const index_array *lanes = &screen->app->timeline->rows.lanes;
    struct query *query = query_open(screen->trace->index, NULL);
    struct call call;
    uint64_t number = 0;
    array_each(lane, lanes)
        for (position from = 0;
             call_find(query, *lane, from, FORWARD, (struct call_filter){regions, 0}, &call);
             from = call.enter + 1)
            if (++number % STRIDE == 0)
                check_equal(count_hits(screen->trace, lanes, regions, &call, SIZE_MAX, NULL).number,
                            number);
    check_equal(number, 32000);
    check(call_find(query, 0, 0, FORWARD, (struct call_filter){regions, 0}, &call));
    check(!count_hits(screen->trace, lanes, regions, &call, 0, NULL).is_exact);
    query_close(query);
    screen_close(screen);
}

TEST(a_hit_far_shorter_than_a_column_is_marked) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_call(writer, 0, 0, 1000 * MS, "work");
    trace_writer_enter(writer, 1, 0, "work");
    trace_writer_call(writer, 1, 750 * MS, 750 * MS + 1, "needle");
    trace_writer_leave(writer, 1, 1000 * MS, "work");
    struct screen *screen = screen_of(trace_writer_load(writer), 100, 24, "colors none");
    int row = screen_band(screen, "rank 1").y;
    struct area plot = screen_plot(screen);
    check_row_lacks(screen, row, "*");
    screen_type(screen, "/needle<Enter>k");
    check(abs(screen_column_of(screen, row, "*") - (plot.x + plot.width * 3 / 4)) <= 1);
    check_row_lacks(screen, row, "**");
    screen_type(screen, "<Escape>");
    check_row_lacks(screen, row, "*");
    screen_close(screen);
}

TEST(longest_takes_mpi_or_the_search_within_the_window) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "L");
    check_status(screen, "MPI_Recv  42 ms");
    screen_type(screen, "/compute<Enter>L");
    check_status(screen, "compute  50 ms");
    screen_type(screen, "t75ms:<Enter>L");
    check_status(screen, "compute  19 ms");
    screen_command(screen, "longest MPI_Init");
    check_bottom(screen, "no call of 'MPI_Init'");
    screen_close(screen);
}

TEST(marks_are_set_visited_and_removed) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "B");
    check_bottom(screen, "no marks");
    screen_type(screen, "g20ms<Enter>bg80ms<Enter>bB");
    check_shows(screen, "◆1");
    check_shows(screen, "◆2");
    check_equal(screen_cursor_time(screen), 20 * MS);
    screen_type(screen, "bB");
    check_lacks(screen, "◆2");
    check_equal(screen_cursor_time(screen), 80 * MS);
    screen_command(screen, "mark off");
    check_lacks(screen, "◆");
    screen_close(screen);
}

TEST(the_ruler_measures_to_the_cursor) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "g29ms<Enter>Rg66ms<Enter>");
    check_shows(screen, "↔ 37 ms");
    screen_type(screen, "g20ms<Enter>");
    check_shows(screen, "↔ 9 ms");
    screen_type(screen, "<Escape>");
    check_lacks(screen, "↔");
    screen_close(screen);
}

TEST(markers_of_the_trace_are_shown_and_visited) {
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 120, 30);
    check_row(screen, screen_row_of(screen, "Solver starts"), "Slow boundary kernel");
    screen_type(screen, "B");
    check_bottom(screen, "Slow boundary kernel");
    check_equal((screen_cursor_time(screen) + MS / 2) / MS, 64);
    screen_close(screen);
}

TEST(a_cut_marker_file_warns_and_the_lanes_still_show) {
    byte_array markers = file_read("sample-traces/gpu-jacobi/traces.marker");
    for (size_t size = 1; size < markers.count - 8; size += 13) {
        check_context("%zu bytes", size);
        struct trace_writer *writer = trace_writer_new(1);
        trace_writer_call(writer, 0, 0, 100, "work");
        const char *folder = trace_writer_finish(writer);
        file_write(path_in(folder, "run.marker"), markers.items, size);
        struct screen *screen = screen_open(folder, 100, 24);
        check_contains(app_warnings(screen->app), "run.marker");
        check_status(screen, "work");
        screen_close(screen);
    }
    array_free(&markers);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(patterns_are_text_globs_or_regexes_with_smart_case),
        cmocka_unit_test(a_regex_that_would_hang_the_library_is_not_tried),
        cmocka_unit_test(hits_are_visited_in_order_and_wrap_into_the_next_lane),
        cmocka_unit_test(hits_are_counted_in_the_ranks_shown_and_under_filters),
        cmocka_unit_test(the_number_of_a_hit_is_that_of_the_steps_that_lead_to_it),
        cmocka_unit_test(a_hit_far_shorter_than_a_column_is_marked),
        cmocka_unit_test(longest_takes_mpi_or_the_search_within_the_window),
        cmocka_unit_test(marks_are_set_visited_and_removed),
        cmocka_unit_test(the_ruler_measures_to_the_cursor),
        cmocka_unit_test(markers_of_the_trace_are_shown_and_visited),
        cmocka_unit_test(a_cut_marker_file_warns_and_the_lanes_still_show),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
