/* Tasks, threads, GPUs and the rarer records in the viewer. */
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

static const char tiles[] = "tests/traces/task-tiles";
static const char jacobi[] = "sample-traces/gpu-jacobi";

static struct screen *open_at(const char *trace, const char *window, const char *lane,
                              const char *time) {
    struct screen *screen = screen_open(trace, 160, 40);
    screen_command(screen, "time %s", window);
    screen_command(screen, "rank %s", lane);
    screen_command(screen, "goto %s", time);
    return screen;
}

static struct screen *open_in_first_sweep(void) {
    return open_at(tiles, "2ms:11ms", "0.1", "2.6ms");
}

TEST(an_untied_task_is_followed_to_another_thread) {
    struct screen *screen = open_in_first_sweep();
    check_status(screen, "OMP thread 1");
    check_status(screen, "task @tiles.c:88 › factor");
    check_status(screen, "task 1, fragment 1 of 2");
    screen_type(screen, "x");
    check_row_lacks(screen, STATUS_ROW, "OMP thread 1");
    check_status(screen, "task 1, fragment 2 of 2");
    screen_type(screen, "<Enter>");
    check_shows(screen, "ran 2.27 ms, suspended 5.85 ms, 1 migration, started after 45.9 µs");
    screen_type(screen, "<Enter>x");
    check_status(screen, "fragment 1 of 2");
    screen_close(screen);
}

static bool is_lit(struct screen *screen, const char *label, ticks time) {
    const struct glyph_cell *cell =
        screen_cell(screen, screen_column_at(screen, time), screen_band(screen, label).y);
    uint32_t yellow = DIRECT_COLOUR | 0xffff5f; /* Hits of a search are white. */
    return cell->characters[0] == U'▀' && cell->foreground == yellow;
}

TEST(selecting_a_task_lights_up_all_its_fragments) {
    struct screen *screen = open_in_first_sweep();
    const ticks in_second_fragment = 9900000;
    const ticks in_a_tile = 5500000;
    check(is_lit(screen, "rank 0", in_second_fragment) ||
          is_lit(screen, "OMP thread 2", in_second_fragment) ||
          is_lit(screen, "OMP thread 3", in_second_fragment));
    check(is_lit(screen, "OMP thread 1", 3100000));
    check(!is_lit(screen, "OMP thread 3", in_a_tile) && !is_lit(screen, "OMP thread 1", 8000000));
    screen_command(screen, "goto 8ms");
    check(!is_lit(screen, "OMP thread 1", 3100000));
    screen_close(screen);
}

TEST(keys_go_to_children_siblings_parent_and_creation) {
    struct screen *screen = open_in_first_sweep();
    screen_type(screen, "}");
    check_status(screen, "task 2");
    screen_type(screen, "<");
    check_bottom(screen, "this is its parent's first child");
    screen_repeat(screen, ">", 7);
    check_status(screen, "task 9");
    screen_type(screen, ">");
    check_bottom(screen, "this is its parent's last child");
    screen_type(screen, "}");
    check_bottom(screen, "creates no tasks");
    screen_type(screen, "K");
    check_status(screen, "create task @tiles.c:46");
    check_equal(screen_cursor_time(screen), 3204113);
    screen_type(screen, "}");
    check_status(screen, "task 9");
    screen_type(screen, "{");
    check_status(screen, "task 1, fragment 1 of 2");
    screen_type(screen, "{");
    check_bottom(screen, "implicit task");
    screen_type(screen, "x");
    check_bottom(screen, "no explicit task runs under the cursor");
    screen_close(screen);
}

TEST(each_task_has_a_row_that_leads_to_it) {
    struct screen *screen = open_in_first_sweep();
    screen_type(screen, "A");
    check_row(screen, screen_row_of(screen, "  task 1 "), "thread 1");
    check_row(screen, screen_row_of(screen, "  task 8 "), "····");
    check_lacks(screen, "task 10");
    screen_type(screen, "<Tab><Down><Down><Down><Enter>");
    check_status(screen, "task 4");
    screen_close(screen);
}

TEST(workers_without_work_are_idle) {
    struct screen *screen = open_at(tiles, "0ms:3ms", "0.2", "1ms");
    int row = screen_label_row(screen, "OMP thread 2");
    check_row(screen, row, "idle     ");
    check_equal(screen_cell(screen, screen_column_at(screen, 1500000), row)->background, 0);
    check_status(screen, "idle");
    screen_command(screen, "hide main");
    check_row_lacks(screen, screen_row_of(screen, "OMP thread 2"), "idle");
    screen_close(screen);
}

TEST(a_launch_leads_to_its_kernel_and_back) {
    struct screen *screen = open_at(jacobi, "63ms:67ms", "3.2", "66ms");
    check_status(screen, "jacobi_boundary");
    check_status(screen, "launch: latency ");
    check_shows(screen, "launches: too many for lines");
    screen_type(screen, "m");
    check_status(screen, "cudaLaunchKernel");
    check_status(screen, "of jacobi_boundary; rank 3 CUDA[1:14]");
    screen_type(screen, ".,m");
    check_status(screen, "rank 3 CUDA[1:14]");
    check_status(screen, "jacobi_boundary  6.82 ms");
    screen_close(screen);
}

TEST(a_copy_has_direction_size_and_rate) {
    struct screen *screen = screen_open(jacobi, 160, 40);
    screen_type(screen, "/copy H<Enter>f");
    check_status(screen, "copy H→D: ");
    check_status(screen, "GiB/s; rank 0");
    screen_close(screen);
}

TEST(a_worker_continues_the_path_that_forked_it) {
    struct screen *screen = open_in_first_sweep();
    screen_type(screen, "<Enter>");
    check_shows(screen, "main › ");
    screen_close(screen);
}

static struct screen *show(struct trace_writer *writer, const char *time) {
    struct screen *screen = screen_open(trace_writer_finish(writer), 160, 30);
    screen_command(screen, "goto %s", time);
    return screen;
}

TEST(the_tracers_pauses_are_marked_and_counted_in_their_call) {
    struct trace_writer *writer = trace_writer_new(1);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    trace_writer_enter(writer, 0, 0, "solve");
    OTF2_EvtWriter_BufferFlush(events, NULL, 100, 250);
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, 600, OTF2_MEASUREMENT_OFF);
    OTF2_EvtWriter_MeasurementOnOff(events, NULL, 800, OTF2_MEASUREMENT_ON);
    trace_writer_leave(writer, 0, 1000, "solve");
    struct screen *screen = show(writer, "400ns");
    check_shows(screen, "buffer flush");
    check_shows(screen, "measurement off");
    check_status(screen, "tracer: 150 ns of this call flushing its buffer");
    screen_type(screen, "<Enter>");
    check_shows(screen, "200 ns of this call with measurement off");
    screen_type(screen, "<Enter>");
    screen_command(screen, "time 300ns:500ns");
    check_lacks(screen, "buffer flush");
    check_lacks(screen, "measurement off");
    screen_close(screen);
}

TEST(a_non_blocking_collective_leads_from_its_start_to_its_completion) {
    struct trace_writer *writer = trace_writer_new(1);
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    trace_writer_enter(writer, 0, 0, "MPI_Iallreduce");
    OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, 50, 1);
    trace_writer_leave(writer, 0, 100, "MPI_Iallreduce");
    trace_writer_call(writer, 0, 100, 800, "solve");
    trace_writer_enter(writer, 0, 800, "MPI_Wait");
    OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, 900, OTF2_COLLECTIVE_OP_ALLREDUCE,
                                                 COMM_WORLD, NONE, 8, 8, 1);
    trace_writer_leave(writer, 0, 1000, "MPI_Wait");
    struct screen *screen = show(writer, "40ns");
    check_shows(screen, "collective under way");
    screen_type(screen, "m");
    check_status(screen, "MPI_Wait");
    screen_type(screen, "m");
    check_status(screen, "MPI_Iallreduce");
    screen_close(screen);
}

TEST(a_put_leads_to_its_target) {
    struct trace_writer *writer = trace_writer_new(2);
    OTF2_GlobalDefWriter_WriteRmaWin(trace_writer_global_definitions(writer), 0, 0, COMM_WORLD, 0);
    trace_writer_enter(writer, 0, 0, "MPI_Put");
    OTF2_EvtWriter_RmaPut(trace_writer_events(writer, 0), NULL, 100, 0, 1, 4096, 1);
    OTF2_EvtWriter_RmaOpCompleteBlocking(trace_writer_events(writer, 0), NULL, 600, 0, 1);
    trace_writer_leave(writer, 0, 700, "MPI_Put");
    trace_writer_call(writer, 1, 0, 1000, "solve");
    struct screen *screen = show(writer, "300ns");
    check_status(screen, "put: 4 KiB in 500 ns");
    screen_type(screen, "m");
    check_status(screen, "rank 1");
    check_status(screen, "solve");
    screen_close(screen);
}

TEST(a_sampled_lane_is_not_unfinished_after_its_last_sample) {
    struct trace_writer *writer = trace_writer_new(2);
    uint32_t solve = trace_writer_context(writer, "solve", NONE);
    OTF2_EvtWriter_CallingContextSample(trace_writer_events(writer, 0), NULL, 0, solve, 2, 0);
    OTF2_EvtWriter_CallingContextSample(trace_writer_events(writer, 0), NULL, 400, solve, 1, 0);
    trace_writer_call(writer, 1, 0, 1000, "other");
    struct screen *screen = show(writer, "700ns");
    check_status(screen, "after the lane's last event");
    check_lacks(screen, "unfinished");
    screen_close(screen);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_untied_task_is_followed_to_another_thread),
        cmocka_unit_test(selecting_a_task_lights_up_all_its_fragments),
        cmocka_unit_test(keys_go_to_children_siblings_parent_and_creation),
        cmocka_unit_test(each_task_has_a_row_that_leads_to_it),
        cmocka_unit_test(workers_without_work_are_idle),
        cmocka_unit_test(a_launch_leads_to_its_kernel_and_back),
        cmocka_unit_test(a_copy_has_direction_size_and_rate),
        cmocka_unit_test(a_worker_continues_the_path_that_forked_it),
        cmocka_unit_test(the_tracers_pauses_are_marked_and_counted_in_their_call),
        cmocka_unit_test(a_non_blocking_collective_leads_from_its_start_to_its_completion),
        cmocka_unit_test(a_put_leads_to_its_target),
        cmocka_unit_test(a_sampled_lane_is_not_unfinished_after_its_last_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
