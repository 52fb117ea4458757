/* What the inspector says of calls, messages and collectives, and where following them leads. */
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#include <unistd.h>

static struct screen *open_late_sender(void) {
    return screen_open("tests/traces/late-sender", 100, 30);
}

TEST(a_call_has_its_path_times_source_and_parameters) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "<Enter>");
    check_shows(screen, "main › compute");
    check_shows(screen, "50 ms, from 0.019000000 s to 0.069000000 s");
    check_shows(screen, "pingpong.c:12");
    screen_type(screen, "<Escape>");
    check_lacks(screen, "pingpong.c");
    screen_close(screen);

    screen = screen_open("sample-traces/gpu-jacobi", 100, 30);
    screen_type(screen, "/iteration<Enter>nn<Enter>");
    check_shows(screen, "iteration = 2");
    screen_close(screen);
}

TEST(a_kernel_has_its_attribute_and_a_copy_its_rate) {
    struct screen *screen = screen_open("sample-traces/gpu-jacobi", 100, 30);
    screen_type(screen, "/jacobi_boundary<Enter><Enter>");
    check_row(screen, screen_row_of(screen, "values"), "= 1024");
    screen_type(screen, "/copy<Enter>");
    check_row(screen, screen_row_of(screen, "1 MiB"), "10.2 GiB/s");
    screen_close(screen);
}

TEST(a_message_has_its_peer_size_tag_communicator_and_rate) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "L");
    check_status(screen, "from rank 0, 4 KiB");
    screen_type(screen, "<Enter>");
    check_shows(screen, "from rank 0, 4 KiB, tag 1, MPI_COMM_WORLD, 2 ms, 1.95 MiB/s");
    screen_close(screen);
}

TEST(following_leads_to_the_other_end_and_back) {
    struct screen *screen = open_late_sender();
    screen_type(screen, "m");
    check_bottom(screen, "no message");
    screen_type(screen, "t30ms:31ms<Enter>r1<Enter>m");
    check_status(screen, "MPI_Send  1 ms  to rank 1");
    check(range_holds(screen_window(screen), 69000000));
    screen_type(screen, "m");
    check_status(screen, "MPI_Recv  42 ms");
    check(range_holds(screen_window(screen), 30500000));
    screen_command(screen, "ranks 1");
    screen_type(screen, "m");
    check_bottom(screen, "the partner is rank 0");
    screen_close(screen);
}

TEST(a_send_without_a_receive_says_so) {
    struct trace_writer *writer = trace_writer_new(2);
    trace_writer_enter(writer, 0, 400, "MPI_Send");
    trace_writer_send(writer, 0, 500, 1, 7, 64);
    trace_writer_leave(writer, 0, 600, "MPI_Send");
    trace_writer_call(writer, 1, 0, 1000, "work");
    struct screen *screen = screen_of(trace_writer_load(writer), 130, 24, NULL);
    check_shows(screen, "1 without a receive record");
    screen_type(screen, "g450ns<Enter>");
    check_row(screen, screen_label_row(screen, "rank 0"), "▽");
    screen_type(screen, "<Enter>m");
    check_shows(screen, "tag 7, MPI_COMM_WORLD, no receive record");
    check_bottom(screen, "no record of rank 1 receiving");
    screen_close(screen);
}

static void write_barrier(struct trace_writer *writer, uint32_t rank, struct range span,
                          uint32_t communicator) {
    OTF2_EvtWriter *events = trace_writer_events(writer, rank);
    trace_writer_enter(writer, rank, span.begin, "MPI_Barrier");
    OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, span.begin);
    OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, span.end, OTF2_COLLECTIVE_OP_BARRIER,
                                    communicator, OTF2_UNDEFINED_UINT32, 0, 0);
    trace_writer_leave(writer, rank, span.end, "MPI_Barrier");
}

/* Each microsecond, all four ranks meet, and rank `round % 4` is late by 70 ns. Then ranks 1 and 3
 * meet alone, and rank 3 is late by 30 ns. */
static struct screen *open_barriers(uint32_t rounds) {
    struct trace_writer *writer = trace_writer_new(4);
    uint32_t pair = trace_writer_communicator(writer, "odd ranks", (const uint64_t[]){1, 3}, 2, 2);
    for (uint32_t rank = 0; rank < 4; rank++) {
        for (ticks round = 0, start = 0; round < rounds; round++, start += 1000) {
            write_barrier(writer, rank,
                          (struct range){start + (round % 4 == rank ? 70 : 0), start + 200},
                          COMM_WORLD);
            if (rank % 2)
                write_barrier(writer, rank,
                              (struct range){start + (rank == 3 ? 530 : 500), start + 700}, pair);
        }
    }
    return screen_of(trace_writer_load(writer), 100, 30, NULL);
}

TEST(a_collective_far_into_a_long_trace_finds_its_members) {
    struct screen *screen = open_barriers(20000);
    screen_type(screen, "<Enter>t19002000ns:19003000ns<Enter>g19002100ns<Enter>");
    check_shows(screen, "on MPI_COMM_WORLD");
    check_shows(screen, "4 ranks; rank 2 entered last, 70 ns after this one");
    screen_type(screen, "m");
    check_shows(screen, "this one entered last");
    check_equal(screen_cursor_time(screen), 19002070);

    screen_type(screen, "r1<Enter>g19002600ns<Enter>");
    check_shows(screen, "on odd ranks");
    check_shows(screen, "2 ranks; rank 3 entered last, 30 ns after this one");
    check_lacks(screen, "found of");
    screen_close(screen);
}

static int marks_between_lanes(struct screen *screen) {
    struct area plot = screen_plot(screen);
    int row = screen_band(screen, "rank 1").y - 1;
    int count = 0;
    for (int column = plot.x; column < plot.x + plot.width; column++)
        count += screen_cell(screen, column, row)->characters[0] != ' ';
    return count;
}

TEST(the_inspector_ties_a_collectives_members_together) {
    struct screen *screen = open_barriers(1);
    screen_command(screen, "goto 100ns");
    check_equal(marks_between_lanes(screen), 0);
    screen_type(screen, "<Enter>");
    check(marks_between_lanes(screen) > 0);
    screen_close(screen);
}

TEST(edit_asks_for_the_innermost_call_that_has_a_source) {
    struct screen *screen = open_late_sender();
    char *root = getcwd(NULL, 0);
    check_equal(chdir(scratch_folder()), 0);
    screen_type(screen, "o");
    enum terminal_request_kind without_file = screen->request.kind;
    char *complaint = string_copy(screen_line(screen, BOTTOM_ROW));
    file_write("pingpong.c", "", 0);
    screen_type(screen, "jo");
    check_equal(chdir(root), 0);

    check_equal(without_file, REQUEST_NONE);
    check_contains(complaint, "pingpong.c:12 is not here");
    check_equal(screen->request.kind, REQUEST_EDIT);
    assert_string_equal(screen->request.text, "./pingpong.c");
    check_equal(screen->request.line, 31);
    free(complaint);
    free(root);
    screen_close(screen);
}

static void the_editor_opens_at_a_call_site(void **state) {
    (void)state;
    struct screen *screen = screen_open("sample-traces/deadlock", 120, 30);
    screen_type(screen, ":rank 1<Enter>:goto 99%<Enter>o");
    check_equal(screen->request.kind, REQUEST_EDIT);
    assert_string_equal(screen->request.text, "./sample-traces/programs/deadlock.c");
    check_equal(screen->request.line, 14);
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_call_has_its_path_times_source_and_parameters),
        cmocka_unit_test(the_editor_opens_at_a_call_site),
        cmocka_unit_test(a_kernel_has_its_attribute_and_a_copy_its_rate),
        cmocka_unit_test(a_message_has_its_peer_size_tag_communicator_and_rate),
        cmocka_unit_test(following_leads_to_the_other_end_and_back),
        cmocka_unit_test(a_send_without_a_receive_says_so),
        cmocka_unit_test(a_collective_far_into_a_long_trace_finds_its_members),
        cmocka_unit_test(the_inspector_ties_a_collectives_members_together),
        cmocka_unit_test(edit_asks_for_the_innermost_call_that_has_a_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
