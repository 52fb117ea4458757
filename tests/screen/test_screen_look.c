/* How the picture looks on any terminal, and with any names and gaps in the trace. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/terminal_model.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static struct screen *open_with(const char *config) {
    return screen_open_configured("tests/traces/late-sender", 100, 24, config);
}

TEST(a_small_ascii_screen_is_as_written_here) {
    static const char *const lanes[] = {
        "  rank 0     Awork AAAA-rest AAAA#AAAAAAAAAAAAAAAAAAA",
        "             AAAAAAAAAA|AAA------#AAAAAAAAAAAAAAAAAAA",
        "                                 -------",
        "  rank 1     wMPI_Recv MMMMMMMMMMMMMMMMM--->",
        "             wwwwwwwwwwMMMMMMMMMMMMMMMMMMMM",
    };
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_call(writer, 0, 0, 100, "work");
    trace_writer_send(writer, 0, 100, 1, 0, 8);
    trace_writer_call(writer, 0, 100, 399, "rest");
    trace_writer_enter(writer, 1, 0, "MPI_Recv");
    trace_writer_receive(writer, 1, 300, 0, 0, 8);
    trace_writer_leave(writer, 1, 300, "MPI_Recv");
    struct screen *screen = screen_of(trace_writer_load(writer), 53, 13, "ascii\ncolors none\n");
    for (size_t i = 0; i < COUNT_OF(lanes); i++)
        assert_string_equal(screen_line(screen, screen_plot(screen).y + (int)i), lanes[i]);
    screen_close(screen);
}

static uint32_t highest_colour(const struct screen *screen) {
    uint32_t highest = 0;
    for (int i = 0; i < screen->grid.columns * screen->grid.rows; i++) {
        const struct glyph_cell *cell = &screen->grid.cells[i];
        highest = LARGER(highest, LARGER(cell->foreground, cell->background));
    }
    return highest;
}

static uint32_t colour_of_bar(struct screen *screen, const char *name) {
    int row = screen_row_of(screen, name);
    return screen_cell(screen, screen_column_of(screen, row, name), row)->background;
}

TEST(each_colour_depth_keeps_to_its_colours_and_tells_mpi_from_work) {
    static const struct {
        const char *name;
        uint32_t least;
        uint32_t most;
    } depths[] = {{"8", INDEXED_COLOUR, INDEXED_COLOUR | 7},
                  {"16", INDEXED_COLOUR | 8, INDEXED_COLOUR | 15},
                  {"256", INDEXED_COLOUR | 16, INDEXED_COLOUR | 255},
                  {"true", DIRECT_COLOUR, DIRECT_COLOUR | 0xffffff}};
    struct screen *screen = open_with("");
    for (size_t i = 0; i < COUNT_OF(depths); i++) {
        screen_command(screen, "colors %s", depths[i].name);
        assert_in_range(highest_colour(screen), depths[i].least, depths[i].most);
        check(colour_of_bar(screen, "MPI_Recv") != colour_of_bar(screen, "compute"));
    }
    screen_command(screen, "colors none");
    check_equal(highest_colour(screen), 0);
    check_row(screen, screen_label_row(screen, "rank 0"), "AAAA");
    check_row(screen, screen_label_row(screen, "rank 1"), "MMMM");
    screen_close(screen);
}

TEST(themes_change_the_colours) {
    struct screen *screen = open_with("theme dark");
    uint32_t dark_hint = screen_cell(screen, 0, BOTTOM_ROW)->foreground;
    uint32_t green = colour_of_bar(screen, "compute");
    check((green >> 8 & 0xff) > (green & 0xff));
    screen_command(screen, "theme light");
    check((screen_cell(screen, 0, BOTTOM_ROW)->foreground & 0xff00) < (dark_hint & 0xff00));
    screen_command(screen, "theme colorblind");
    uint32_t blue = colour_of_bar(screen, "compute");
    check((blue >> 8 & 0xff) < (blue & 0xff));
    screen_close(screen);
}

/* Each rank makes one call over the first half, and then the same call as the others. */
static struct screen *open_named(const char *const *names, uint32_t count) {
    struct trace_writer *writer = trace_writer_new(count);
    for (uint32_t rank = 0; rank < count; rank++) {
        trace_writer_call(writer, rank, 0, 600, names[rank]);
        trace_writer_call(writer, rank, 600, 1000, "after");
    }
    return screen_of(trace_writer_load(writer), 100, 24, NULL);
}

TEST(wide_and_combining_characters_keep_the_columns_straight) {
    const char *const names[] = {
        "plain", "計算する関数の名前はとても長いことがありますのでご注意を", "e\u0301te\u0301"};
    struct screen *screen = open_named(names, COUNT_OF(names));
    struct terminal_model terminal = {0};
    check_shows(screen, "計算する");
    check_shows(screen, names[2]);
    int column = screen_column_of(screen, screen_row_of(screen, "plain"), "after");
    check_equal(screen_column_of(screen, screen_label_row(screen, "rank 2"), "after"), column);
    screen_type(screen, "j");
    for (int step = 0; step < 45; step++) {
        screen_type(screen, "h");
        check_equal(screen_column_of(screen, screen_label_row(screen, "rank 1"), "after"), column);
        terminal_model_update(&terminal, &screen->grid);
    }
    screen_command(screen, "ascii");
    check_equal(screen_column_of(screen, screen_label_row(screen, "rank 1"), "after"), column);
    for (const char *byte = screen_text(screen); *byte; byte++)
        check((unsigned char)*byte < 0x7f);
    terminal_model_free(&terminal);
    screen_close(screen);
}

static void check_harmless(const char *text) {
    check(!strpbrk(text, "\033\a\r\x7f"));
    check(!strstr(text, "\xc2\x9b") && !strstr(text, "\xe2\x80\xae") && !strchr(text, '\xff'));
}

TEST(control_characters_in_names_reach_no_screen_file_or_command) {
    char name[] = "bad\033[2J\a\r\x7f\xc2\x9b\xff<&>....";
    text_encode(0x202e, name + strlen(name) - TEXT_MAX_BYTES); /* Right-to-left override. */
    struct screen *screen = open_named((const char *[]){name}, 1);
    static const char *const steps[] = {"", "<Enter>", "S", "/bad<Tab>", "<Enter>", "y"};
    for (size_t i = 0; i < COUNT_OF(steps); i++) {
        screen_type(screen, steps[i]);
        check_shows(screen, "bad");
        check_harmless(screen_text(screen));
    }
    check_contains(screen->request.text, "--sort 'bad'$'\\033'");
    check_harmless(screen->request.text);

    const char *path = path_in(scratch_folder(), "view.svg");
    screen_command(screen, "save %s", path);
    byte_array svg = file_read(path);
    check_contains((const char *)svg.items, "&#60;&#38;");
    check_harmless((const char *)svg.items);
    array_free(&svg);
    screen_close(screen);
}

TEST(save_replaces_only_what_it_wrote) {
    static const char *const names[] = {"view.png", "view.svg", "view.json"};
    struct screen *screen = open_with("");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = path_in(scratch_folder(), names[i]);
        for (int round = 0; round < 2; round++) {
            screen_command(screen, "save %s", path);
            check_shows(screen, "saved ");
        }
        check_equal(chmod(path, 0444), 0);
        screen_command(screen, "save %s", path);
        check_shows(screen, "read-only");
        check_equal(chmod(path, 0644), 0);
        file_write(path, "mine", 4);
        screen_command(screen, "save %s", path);
        check_shows(screen, "exists");
        byte_array content = file_read(path);
        check_equal(content.count, 4);
        array_free(&content);
    }
    screen_close(screen);
}

TEST(arrows_point_at_the_receiver_and_can_be_turned_off) {
    struct screen *screen = open_with("");
    check_row(screen, screen_label_row(screen, "rank 1"), "▼");
    check_row_lacks(screen, screen_label_row(screen, "rank 1"), "▲");
    check_row(screen, screen_label_row(screen, "rank 0"), "▲");
    screen_command(screen, "lines off");
    check_row_lacks(screen, screen_label_row(screen, "rank 0"), "▲");
    screen_close(screen);
}

TEST(a_crowd_of_messages_is_shown_as_density) {
    struct trace_writer *writer = trace_writer_new(2);
    for (ticks time = 0; time < 5000; time++) {
        trace_writer_send(writer, 0, time, 1, 0, 8);
        trace_writer_receive(writer, 1, time + 1, 0, 0, 8);
    }
    trace_writer_call(writer, 0, 5000, 10000, "work");
    struct screen *screen = screen_of(trace_writer_load(writer), 130, 24, NULL);
    struct area plot = screen_plot(screen);
    check_shows(screen, "5,000 messages, too many for lines");
    check_equal(screen_cell(screen, plot.x + plot.width / 4, plot.y + plot.height)->characters[0],
                U'█');
    check_equal(
        screen_cell(screen, plot.x + plot.width * 3 / 4, plot.y + plot.height)->characters[0], ' ');
    screen_command(screen, "time 100ns:104ns");
    check_lacks(screen, "too many");
    screen_close(screen);
}

TEST(unfinished_calls_and_lost_files_do_not_look_idle) {
    struct trace_writer *writer = trace_writer_new(3);
    trace_writer_call(writer, 0, 0, 1000, "work");
    trace_writer_enter(writer, 1, 0, "hangs");
    trace_writer_call(writer, 1, 100, 200, "work");
    trace_writer_call(writer, 2, 0, 1000, "work");
    const char *folder = trace_writer_finish(writer);
    check_equal(unlink(path_in(folder, "run/2.evt")), 0);
    struct screen *screen = screen_open(folder, 100, 24);
    check_row(screen, 0, "1 lane damaged");
    check_row(screen, screen_label_row(screen, "rank 1"), "hangs (unfinished)");
    check_row(screen, screen_label_row(screen, "rank 2"), "data missing");
    screen_type(screen, "j");
    check_status(screen, "hangs");
    check_status(screen, "unfinished");
    screen_command(screen, "rank 2");
    check_status(screen, "data missing");
    screen_close(screen);
}

TEST(merged_lanes_that_hang_do_not_look_idle) {
    enum { RANKS = 8 };
    struct trace_writer *writer = trace_writer_new(RANKS);
    trace_writer_call(writer, 0, 0, 10, "work");
    trace_writer_call(writer, 0, 990, 1000, "work");
    for (uint32_t rank = 1; rank < RANKS; rank++)
        trace_writer_enter(writer, rank, 100, "hangs");
    struct screen *screen = screen_open(trace_writer_finish(writer), 100, 24);
    screen_type(screen, "Z");
    check_row(screen, screen_row_of(screen, "▸"), "hangs (unfinished)");
    screen_close(screen);
}

TEST(a_message_to_a_hidden_rank_is_a_mark_toward_it) {
    struct screen *screen = screen_open("tests/traces/late-sender", 100, 24);
    check_lacks(screen, "▽");
    screen_command(screen, "ranks 0");
    check_row(screen, screen_label_row(screen, "rank 0"), "▽");
    screen_close(screen);
}

TEST(only_changes_go_over_the_wire) {
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 200, 60);
    struct terminal_model terminal = {0};
    terminal_model_update(&terminal, &screen->grid);
    check_equal(terminal_model_update(&terminal, &screen->grid), 0);
    for (int step = 0; step < 20; step++) {
        screen_type(screen, step % 4 ? "l" : "j");
        assert_in_range(terminal_model_update(&terminal, &screen->grid), 1, 1000);
    }
    size_t zoom_bytes = 0;
    for (int step = 0; step < 10; step++) {
        screen_type(screen, "+");
        zoom_bytes += terminal_model_update(&terminal, &screen->grid);
    }
    assert_in_range(zoom_bytes / 10, 1, 40000);
    terminal_model_free(&terminal);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_ascii_screen_is_as_written_here),
        cmocka_unit_test(each_colour_depth_keeps_to_its_colours_and_tells_mpi_from_work),
        cmocka_unit_test(themes_change_the_colours),
        cmocka_unit_test(wide_and_combining_characters_keep_the_columns_straight),
        cmocka_unit_test(control_characters_in_names_reach_no_screen_file_or_command),
        cmocka_unit_test(save_replaces_only_what_it_wrote),
        cmocka_unit_test(arrows_point_at_the_receiver_and_can_be_turned_off),
        cmocka_unit_test(a_crowd_of_messages_is_shown_as_density),
        cmocka_unit_test(unfinished_calls_and_lost_files_do_not_look_idle),
        cmocka_unit_test(merged_lanes_that_hang_do_not_look_idle),
        cmocka_unit_test(a_message_to_a_hidden_rank_is_a_mark_toward_it),
        cmocka_unit_test(only_changes_go_over_the_wire),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
