/* Which rows are shown, and how: paging, stacks, folds, order, and more lanes than lines. */
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#include <string.h>

/* Every rank works for 900 ns and waits for 100, except that the odd one mostly waits. */
static struct screen *open_ranks(uint32_t count, uint32_t odd_rank) {
    struct trace_writer *writer = trace_writer_new(count);
    for (uint32_t rank = 0; rank < count; rank++) {
        ticks done = rank == odd_rank ? 200 : 900;
        trace_writer_call(writer, rank, 0, done, "work");
        trace_writer_call(writer, rank, done, 1000, "MPI_Wait");
    }
    return screen_of(trace_writer_load(writer), 100, 24, NULL);
}

static struct screen *open_jacobi(void) {
    return screen_open("sample-traces/gpu-jacobi", 120, 40);
}

TEST(threads_and_streams_stand_under_their_rank) {
    struct screen *screen = open_jacobi();
    check(screen_label_row(screen, "rank 0") < screen_row_of(screen, "CUDA[0:13]"));
    check(screen_row_of(screen, "CUDA[0:14]") < screen_label_row(screen, "rank 1"));
    screen_command(screen, "time 30ms:35ms");
    check_row(screen, screen_label_row(screen, "CUDA[0:13]"), "jacobi_interior");
    screen_command(screen, "rank 1.1");
    check_status(screen, "CUDA[1:13]");
    screen_close(screen);
}

TEST(paging_goes_through_the_lanes_without_a_gap) {
    struct screen *screen = open_ranks(100, 70);
    struct area plot = screen_plot(screen);
    char label[32];
    snprintf(label, sizeof label, "rank %d ", plot.height);
    check_lacks(screen, label);
    screen_type(screen, "<PageDown>");
    check_row(screen, plot.y, label);
    check_status(screen, label);
    screen_type(screen, "<PageUp>");
    check_row(screen, plot.y, "rank 0 ");
    screen_type(screen, "G");
    check_row(screen, plot.y + plot.height - 1, "rank 99 ");
    screen_type(screen, "<Home>");
    check_row(screen, plot.y, "rank 0 ");
    screen_mouse(screen, INPUT_WHEEL_DOWN, 2, plot.y);
    check_status(screen, "rank 3 ");
    screen_close(screen);
}

TEST(scrolling_to_a_row_moves_the_cursor_only_if_it_must) {
    struct screen *screen = open_ranks(100, 70);
    screen_type(screen, "r10<Enter>:rows 5<Enter>");
    check_row(screen, screen_plot(screen).y, "rank 5 ");
    check_status(screen, "rank 10 ");
    screen_command(screen, "rows 50");
    check_row(screen, screen_plot(screen).y, "rank 50 ");
    check_status(screen, "rank 50 ");
    screen_close(screen);
}

TEST(expanding_a_lane_shows_its_call_stack) {
    struct screen *screen =
        screen_open_configured("tests/traces/late-sender", 100, 24, "expand none");
    check_lacks(screen, "depth 1");
    screen_type(screen, "e");
    check_row(screen, screen_row_of(screen, "depth 1"), "main");
    check_row(screen, screen_row_of(screen, "depth 2"), "compute");
    screen_type(screen, "j");
    check_status(screen, "main  100 ms");
    screen_type(screen, "e");
    check_lacks(screen, "depth 1");
    screen_close(screen);
}

TEST(ranks_and_nodes_fold_and_unfold) {
    struct screen *screen = open_jacobi();
    screen_command(screen, "ranks 0-1");
    check_lacks(screen, "rank 2");
    screen_type(screen, "z");
    check_shows(screen, "▸ rank 0");
    check_lacks(screen, "  CUDA[0:13]");
    check_shows(screen, "CUDA[1:13]");
    screen_type(screen, "Z");
    check_shows(screen, "▸ node01");
    check_lacks(screen, "CUDA[1:13]");
    screen_type(screen, "Zz");
    check_shows(screen, "CUDA[0:13]");
    screen_close(screen);
}

TEST(sorting_puts_the_lane_with_most_time_first) {
    struct screen *screen = open_ranks(100, 70);
    int top = screen_plot(screen).y;
    screen_type(screen, "g950ns<Enter>S");
    check_row(screen, top, "rank 70 ");
    check_row(screen, 0, "MPI_Wait");
    screen_command(screen, "sort work");
    check_row(screen, top, "rank 0 ");
    screen_type(screen, "G");
    check_status(screen, "rank 70 ");
    screen_type(screen, "SG");
    check_status(screen, "rank 99 ");
    screen_close(screen);
}

TEST(a_pinned_lane_stays_on_top_while_the_rest_scroll) {
    struct screen *screen = open_ranks(100, 70);
    int top = screen_plot(screen).y;
    screen_type(screen, "r40<Enter>pG");
    check_row(screen, top, "• rank 40 ");
    check_shows(screen, "rank 99 ");
    screen_type(screen, "r40<Enter>p<Home>");
    check_row(screen, top, "rank 0 ");
    screen_close(screen);
}

TEST(one_odd_rank_stands_out_among_thousands) {
    struct screen *screen = open_ranks(2000, 1234);
    screen_type(screen, "F");
    int row = screen_row_of(screen, "! rank 1234");
    struct area plot = screen_plot(screen);
    const char *mark = strstr(screen_text(screen), "! rank");
    check(!strstr(mark + 1, "! rank"));
    const struct glyph_cell *odd = screen_cell(screen, plot.x + plot.width * 3 / 4, row);
    const struct glyph_cell *usual = screen_cell(screen, plot.x + plot.width * 3 / 4, row + 1);
    check(memcmp(odd, usual, sizeof *odd) != 0);
    screen_click(screen, plot.x + plot.width * 3 / 4, row);
    check_status(screen, "rank 1234 ");
    screen_type(screen, "F");
    check_row(screen, screen_label_row(screen, "rank 1234"), "MPI_Wait");
    screen_close(screen);
}

TEST(a_click_on_the_odd_ranks_line_selects_it_in_either_half) {
    for (uint32_t odd_rank = 100; odd_rank < 120; odd_rank += 5) {
        struct screen *screen = open_ranks(200, odd_rank);
        char name[32];
        snprintf(name, sizeof name, "rank %u ", odd_rank);
        screen_type(screen, "F");
        screen_click(screen, 60, screen_row_of(screen, "! rank"));
        check_status(screen, name);
        screen_close(screen);
    }
}

TEST(merged_rows_show_the_shares_of_their_lanes) {
    struct trace_writer *writer = trace_writer_new(200);
    for (uint32_t rank = 0; rank < 200; rank++) {
        bool waits = (rank >= 100) != (rank % 5 == 0);
        trace_writer_call(writer, rank, 0, 1000, waits ? "MPI_Wait" : "work");
    }
    struct screen *screen = screen_of(trace_writer_load(writer), 100, 24, "colors none\nfit\n");
    struct area plot = screen_plot(screen);
    check_shows(screen, "200 rows merged");
    /* 2 of 12 wait, and then 10 of 12. */
    check_row(screen, plot.y + 1, "  11–22 ");
    check_row(screen, plot.y + 1, "▁▁▁▁ MPI   17%");
    check_row(screen, plot.y + plot.height - 2, "  176–187 ");
    check_row(screen, plot.y + plot.height - 2, "▇▇▇▇ MPI   83%");
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_and_streams_stand_under_their_rank),
        cmocka_unit_test(paging_goes_through_the_lanes_without_a_gap),
        cmocka_unit_test(scrolling_to_a_row_moves_the_cursor_only_if_it_must),
        cmocka_unit_test(expanding_a_lane_shows_its_call_stack),
        cmocka_unit_test(ranks_and_nodes_fold_and_unfold),
        cmocka_unit_test(sorting_puts_the_lane_with_most_time_first),
        cmocka_unit_test(a_pinned_lane_stays_on_top_while_the_rest_scroll),
        cmocka_unit_test(one_odd_rank_stands_out_among_thousands),
        cmocka_unit_test(a_click_on_the_odd_ranks_line_selects_it_in_either_half),
        cmocka_unit_test(merged_rows_show_the_shares_of_their_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
