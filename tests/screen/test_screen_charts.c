/* The charts in the viewer. known_run.h has the figures. */
#include "tests/support/check.h"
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

TEST(each_chart_has_the_figures_of_the_run) {
    static const char *const cases[][2] = {
        {"1", "solve application 3 110 ms 96 ms 32.0% 16 ms 32 ms 58 ms"},
        {":view durations<Enter>", "MPI_Recv 2"},
        {"2", "step 3 14 ms 14 ms"},
        {"3", "main calls 3 inclusive 300 ms exclusive 132 ms"},
        {"1jC", "main solve 3 110 ms"},
        {"1jC", "solve step 3 14 ms"},
        {":region step<Enter>", "main > solve > step 0.012000000 s 8 ms"},
        {"5:by rank<Enter>", "85 ms 15 ms"},
        {"g35ms<Enter>6", "application 66.7% mpi 33.3%"},
        {"7", "sender 0 receiver 2 messages 1 bytes 4 KiB time 20 ms"},
        {":view sizes<Enter>", "4 KiB 8 KiB 1 4 KiB 20 ms"},
        {":view messages<Enter>", "1 1 KiB 0.040000000 s 0.045000000 s 5 ms"},
        {"g20ms<Enter>:counter power<Enter>", "20 at the cursor"},
        {"g70ms<Enter>:counter power/heat<Enter>", "8 at the cursor"},
        {":counter power<Enter>:view counter-map<Enter>", "power 10 60"},
        {":view counter-map<Enter><Tab>j", "2 of 2 counters"},
        {"9", "No I/O records"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct screen *screen = open_known(cases[i][0]);
        check_words(screen, cases[i][1]);
        screen_close(screen);
    }
}

TEST(rows_that_a_graphic_cannot_draw_are_shown_as_a_table) {
    struct screen *screen = screen_open("sample-traces/omp-tasks", 120, 40);
    screen_command(screen, "view task-rows");
    check_words(screen, "task 1");
    screen_command(screen, "by construct");
    check_lacks(screen, "task 1 ");
    check_shows(screen, "region");
    screen_close(screen);
}

/* The chart without the lines around it, which change anyway. The caller frees it. */
static char *chart_text(struct screen *screen) {
    buffer text = {0};
    int heading = screen_row_of(screen, "── ");
    for (int row = heading + 1; row < screen->grid.rows + STATUS_ROW; row++)
        buffer_format(&text, "%s\n", screen_line(screen, row));
    return text.items;
}

/* What a chart keeps from frame to frame must not outlive a change. */
static void check_chart_follows(const char *view, const char *change) {
    check_context("%s after %s", view, change);
    char *open = string_format("colors none\npane full\nview %s\n", view);
    struct screen *screen = screen_open_configured(known_run, 120, 30, open);
    char *before = chart_text(screen);
    screen_command(screen, "%s", change);
    char *after = chart_text(screen);
    check(strcmp(before, after) != 0);

    struct screen *fresh = screen_open_configured(known_run, 120, 30, "colors none\npane full\n");
    screen_command(fresh, "%s", change);
    check(app_run_option(fresh->app, "view", view, &(struct error){0}));
    screen_draw(fresh);
    char *wanted = chart_text(fresh);
    assert_string_equal(after, wanted);
    screen_type(screen, "u");
    char *undone = chart_text(screen);
    assert_string_equal(undone, before);

    char *texts[] = {open, before, after, wanted, undone};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    screen_close(fresh);
    screen_close(screen);
}

TEST(charts_follow_zoom_ranks_filters_and_undo) {
    static const char *const charts[][2] = {
        {"profile", "hide solve"},
        {"durations", "hide solve"},
        {"calltree", "only s*"},
        {"flame", "where depth < 3"},
        {"callers", "hide solve"},
        {"calls", "where duration < 5ms"},
        {"ranks", "hide MPI_*"},
        {"summary", "hide MPI_*"},
        {"matrix", "messages tag == 1"},
        {"sizes", "messages tag == 1"},
        {"messages", "messages tag == 1"},
        {"info", "messages tag == 1"},
        {"counters", NULL},
        {"counter-map", NULL},
    };
    for (size_t i = 0; i < COUNT_OF(charts); i++) {
        check_chart_follows(charts[i][0], "time 15ms:55ms");
        check_chart_follows(charts[i][0], "ranks 1-2");
        if (charts[i][1])
            check_chart_follows(charts[i][0], charts[i][1]);
    }
}

TEST(a_window_clips_the_calls_in_it) {
    struct screen *screen = open_known("1t15ms:35ms<Enter>");
    check_words(screen, "solve application 3 55 ms 49 ms");
    check_words(screen, "step application 2 6 ms 6 ms");
    check_lacks(screen, "setup");
    screen_close(screen);
}

TEST(rows_sort_by_keys_commands_and_clicks) {
    struct screen *screen = open_known("1");
    check_words(screen, "› main");
    screen_type(screen, "<Right>");
    check_shows(screen, "region ▴");
    screen_type(screen, "O");
    check_words(screen, "› step");
    screen_command(screen, "order exclusive:asc");
    check_words(screen, "› MPI_Send");
    int headings = screen_row_of(screen, "inclusive");
    screen_click(screen, screen_column_of(screen, headings, "inclusive"), headings);
    check_row(screen, headings, "inclusive ▾");
    check_row(screen, headings + 2, "solve");
    screen_click(screen, screen_column_of(screen, headings, "inclusive"), headings);
    check_row(screen, headings + 2, "step");
    screen_command(screen, "order cals");
    check_shows(screen, "did you mean 'calls'");
    check_row(screen, headings + 2, "step");
    screen_close(screen);
}

TEST(the_column_that_is_sorted_by_shows_on_the_smallest_screen) {
    static const char *const views[] = {"profile", "durations", "calltree", "callers",
                                        "calls",   "ranks",     "summary",  "matrix",
                                        "sizes",   "messages",  "counters"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct screen *screen = screen_open(known_run, 40, 10);
        screen_command(screen, "view %s", views[i]);
        screen_command(screen, "table on");
        screen_type(screen, "<Right>"); /* Some start out sorted by their last column. */
        for (int column = 0; column < 3; column++) {
            screen_type(screen, "<Right>");
            check_context("%s, %d to the right", views[i], column + 1);
            check(!strstr(screen_text(screen), "▾") != !strstr(screen_text(screen), "▴"));
        }
        screen_close(screen);
    }
}

TEST(enter_goes_to_what_the_row_is_about) {
    static const struct {
        const char *keys;
        const char *lane;
        const char *call;
        bool keeps_window; /* The row is about a rank, which has no length to fit. */
    } cases[] = {
        {"1j", "rank 2", "main › solve  60 ms", false},
        {"1Dj", "rank 0", "main › solve  30 ms", false},
        {"2jj", "rank 0", "solve › step  8 ms", false},
        {":region MPI_Recv<Enter>j", "rank 2", "MPI_Recv  10 ms", false},
        {"7", "rank 0", "MPI_Send  1 ms", false},
        {"7j", "rank 0", "MPI_Send  2 ms", false},
        {":view sizes<Enter>", "rank 0", "MPI_Send  2 ms", false},
        {"5:by rank<Enter>G", "rank 2", "solve", true},
        {"t0:25ms<Enter>:ranks 1<Enter>1", "rank 1", "main › solve  20 ms", false},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct screen *screen = open_known(cases[i].keys);
        struct range window = screen_window(screen);
        screen_type(screen, "<Enter>");
        check_status(screen, cases[i].lane);
        check_status(screen, cases[i].call);
        check_context("%s", cases[i].keys);
        check_equal(range_length(screen_window(screen)) == range_length(window),
                    cases[i].keeps_window);
        screen_type(screen, "u");
        check_equal(screen_window(screen).begin, window.begin);
        check_equal(screen_window(screen).end, window.end);
        screen_close(screen);
    }
}

TEST(a_second_click_on_a_row_goes_there) {
    struct screen *screen = open_known("1");
    int row = screen_row_with_words(screen, "step application");
    screen_click(screen, 4, row);
    check_words(screen, "› step");
    check_row_lacks(screen, STATUS_ROW, "step");
    screen_click(screen, 4, row);
    check_status(screen, "step  8 ms");
    screen_close(screen);
}

TEST(arrows_follow_the_shape_of_a_graphic) {
    static const char *const cases[][2] = {
        {"3j", "solve calls 3"},
        {"3jl", "setup calls 3"},
        {"3jlk", "main calls 3"},
        {"3jlj", "setup calls 3"},
        {"3jjh", "step calls 3"},
        {"3jllh", "setup calls 3"},
        {":view durations<Enter>jl", "solve from 50 ms"},
        {":view durations<Enter>jjk", "solve from 20 ms"},
        {"6:bins 10<Enter><Tab>lll", "application 66.7% mpi 33.3%"},
        {"g49ms<Enter>:counter power<Enter><Tab>lll", "40 at the cursor"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct screen *screen = open_known(cases[i][0]);
        check_words(screen, cases[i][1]);
        screen_close(screen);
    }
}

TEST(the_pane_moves_and_makes_room) {
    struct screen *screen = open_known("1");
    check(screen_row_of(screen, "── profile") > screen_label_row(screen, "rank 2"));
    screen_type(screen, "|");
    check_row(screen, 0, "── profile");
    screen_type(screen, "|");
    check_lacks(screen, "rank 2");
    screen_type(screen, "<Tab>");
    check_shows(screen, "rank 2");
    check_shows(screen, "── profile");
    screen_resize(screen, 220, 60);
    check_row(screen, 0, "── profile");
    screen_resize(screen, 40, 10);
    check_row(screen, 2, "── profile");
    screen_type(screen, "<Enter>");
    check_lacks(screen, "── profile");
    screen_close(screen);
}

TEST(a_chart_alone_wastes_no_line_on_markers_unless_it_has_the_axis) {
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 100, 10);
    screen_type(screen, "1");
    check_row(screen, 2, "── profile");
    screen_type(screen, "6");
    check_row(screen, 2, "Solver starts");
    screen_close(screen);
}

TEST(the_heading_says_which_part_is_shown) {
    struct screen *screen = screen_open(known_run, 80, 10);
    screen_type(screen, "1");
    check_shows(screen, "rows 1–4 of 6");
    screen_type(screen, "G");
    check_shows(screen, "rows 3–6 of 6");
    screen_command(screen, "top 2");
    check_shows(screen, "rows 1–2 of 6 · :top N keeps more");
    screen_type(screen, "3");
    screen_command(screen, "top 2");
    check_shows(screen, "drawn from 2 of 6 rows");
    screen_close(screen);
}

TEST(a_narrow_table_keeps_what_is_drawn_and_no_half_of_a_spread) {
    struct screen *screen = screen_open(known_run, 40, 10);
    screen_command(screen, "view messages");
    check_shows(screen, "20 ms");
    screen_type(screen, "1");
    for (int columns = 40; columns <= 120; columns++) {
        screen_resize(screen, columns, 10);
        check_context("%d columns", columns);
        const char *solve = screen_line(screen, screen_row_of(screen, "  solve "));
        check_contains(solve, "96 ms");
        check_equal(strstr(solve, "16 ms") != NULL, strstr(solve, "58 ms") != NULL);
    }
    screen_close(screen);
}

TEST(an_even_pattern_stays_even_when_the_matrix_merges_ranks) {
    enum { RANKS = 32 };
    struct trace_writer *writer = trace_writer_new(RANKS);
    for (uint32_t sender = 0; sender < RANKS; sender++)
        for (uint32_t receiver = 0; receiver < RANKS; receiver++)
            trace_writer_send(writer, sender, 1 + receiver, receiver, 0, 64);
    struct screen *screen =
        screen_of(trace_writer_load(writer), 80, 14, "pane full\nview matrix\n");
    check_words(screen, "bytes 256 B cells merge pairs");
    screen_close(screen);
}

TEST(a_deep_flame_graph_scrolls_and_says_so) {
    enum { DEPTH = 80 };
    struct trace_writer *writer = trace_writer_new(1);
    for (ticks level = 0; level < DEPTH; level++)
        trace_writer_enter(writer, 0, level, level + 1 < DEPTH ? "recurse" : "innermost");
    for (ticks level = 0; level < DEPTH; level++)
        trace_writer_leave(writer, 0, 9000 + level, level > 0 ? "recurse" : "innermost");
    struct screen *screen = screen_of(trace_writer_load(writer), 80, 10, "view flame\n");
    check_shows(screen, "levels 1–4 of 80");
    char *svg = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&svg, &size);
    check(app_export(screen->app, EXPORT_SVG, (struct export_size){0}, out, &(struct error){0}));
    fclose(out);
    check_contains(svg, ">recurse<");
    check_contains(svg, " of 80");
    free(svg);
    screen_type(screen, "G");
    check_shows(screen, "levels 77–80 of 80");
    check_shows(screen, "▏innermost");
    screen_close(screen);
}

TEST(the_command_line_has_the_focus_and_the_scrolling) {
    struct screen *screen = screen_open(known_run, 80, 14);
    screen_type(screen, "1Gky");
    check_contains(screen->request.text, "--view profile");
    check_contains(screen->request.text, "--select 4:3");
    check(!strstr(screen->request.text, "--focus"));
    screen_type(screen, "<Tab>y");
    check_contains(screen->request.text, "--focus=off");
    screen_type(screen, "6<Tab>y");
    check_contains(screen->request.text, "--focus ");
    screen_close(screen);
}

TEST(an_empty_chart_offers_no_keys_for_rows) {
    struct screen *screen = open_known("9");
    check_bottom(screen, "? help  V charts  +- zoom  [] tabs  Esc close  Tab timeline  D split");
    screen_type(screen, "<Enter>");
    check_bottom(screen, "the chart has no rows");
    screen_close(screen);
}

TEST(chart_commands_without_a_chart_say_so) {
    static const char *const lines[] = {"by", "measure", "order", "pane"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct screen *screen = screen_open_configured(known_run, 120, 24, lines[i]);
        check_contains(app_warnings(screen->app), "no chart is open");
        screen_command(screen, "%s", lines[i]);
        check_bottom(screen, "no chart is open");
        screen_close(screen);
    }
}

TEST(names_stay_text_in_every_chart) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_call(writer, 0, 0, 100, "a%n%s\033[2J\a\nz");
    struct screen *screen = screen_of(trace_writer_load(writer), 120, 30, "pane full\n");
    static const char *const views[] = {"profile", "durations", "calltree",
                                        "flame",   "callers",   "calls"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        screen_command(screen, "view %s", views[i]);
        check_row(screen, screen_row_of(screen, "── ") + 2 - (strcmp(views[i], "flame") == 0),
                  "a%n%s");
        check(!strpbrk(screen_text(screen), "\033\a"));
    }
    screen_close(screen);
}

int main(void) {
    known_run = write_known_run();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_chart_has_the_figures_of_the_run),
        cmocka_unit_test(charts_follow_zoom_ranks_filters_and_undo),
        cmocka_unit_test(a_window_clips_the_calls_in_it),
        cmocka_unit_test(rows_that_a_graphic_cannot_draw_are_shown_as_a_table),
        cmocka_unit_test(rows_sort_by_keys_commands_and_clicks),
        cmocka_unit_test(the_column_that_is_sorted_by_shows_on_the_smallest_screen),
        cmocka_unit_test(enter_goes_to_what_the_row_is_about),
        cmocka_unit_test(a_second_click_on_a_row_goes_there),
        cmocka_unit_test(arrows_follow_the_shape_of_a_graphic),
        cmocka_unit_test(the_pane_moves_and_makes_room),
        cmocka_unit_test(a_chart_alone_wastes_no_line_on_markers_unless_it_has_the_axis),
        cmocka_unit_test(the_heading_says_which_part_is_shown),
        cmocka_unit_test(a_narrow_table_keeps_what_is_drawn_and_no_half_of_a_spread),
        cmocka_unit_test(an_even_pattern_stays_even_when_the_matrix_merges_ranks),
        cmocka_unit_test(a_deep_flame_graph_scrolls_and_says_so),
        cmocka_unit_test(the_command_line_has_the_focus_and_the_scrolling),
        cmocka_unit_test(an_empty_chart_offers_no_keys_for_rows),
        cmocka_unit_test(chart_commands_without_a_chart_say_so),
        cmocka_unit_test(names_stay_text_in_every_chart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
