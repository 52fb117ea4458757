/* Waits for threads, tasks, locks and GPUs, in small traces whose answers are worked out on paper.
 * Rows are by lane:
 *
 *     waits           pattern, path, rank, lane, count, wait, longest, wrong order
 *     causes          path, rank, lane, direct, indirect, cost
 *     critical-path   path, rank, lane, time, imbalance */
#include "base/text/text.h"
#include "tests/support/reference/wait_checks.h"
#include "tests/support/writers/gpu_writer.h"
#include "tests/support/writers/script.h"

#define check_lanes(trace, report, rows) check_rows(report, rows, trace, .group_by = GROUP_BY_LANE)

#define BEGIN " { +!$omp~parallel "
#define END " -!$omp~parallel } "
#define BARRIER " +!$omp~barrier "
#define IN_TEAM "main > !$omp parallel > "

static struct trace_writer *trace_writer_new_team(uint32_t threads) {
    struct trace_writer *writer = trace_writer_new_threaded(threads);
    trace_writer_team(writer, FIRST_TEAM, (uint64_t[]){0, 1, 2}, threads);
    return writer;
}

/* The threads enter the first barrier at 30, 50 and 40, and the second at 70, 60 and 52.
 * Thread 1's work costs 20 + 10, and thread 0's tidy 10 + 18.
 * The path is on thread 1 from the fork to 50. The mean of work is 30, and that of tidy 13. */
TEST(a_team_waits_for_its_last_thread) {
    struct trace *trace =
        load_scripts(trace_writer_new_team(3),
                     "0 +main 10 fork" BEGIN "+work 30 -" BARRIER "52 - +tidy 70 -" BARRIER
                     "71 -" END "join 80 -main",
                     "10" BEGIN "+work 50 -" BARRIER "52 - +tidy 60 -" BARRIER "71 -" END,
                     "10" BEGIN "+work 40 -" BARRIER "52 -" BARRIER "71 -" END);
    check_lanes(trace, "waits",
                "omp_barrier " IN_TEAM "!$omp barrier 0 2 2 28 18 0\n"
                "omp_barrier " IN_TEAM "!$omp barrier 0 0 1 20 20 0\n"
                "omp_barrier " IN_TEAM "!$omp barrier 0 1 1 10 10 0\n");
    check_lanes(trace, "causes", IN_TEAM "work 0 1 30 0 30\n" IN_TEAM "tidy 0 0 28 0 28\n");
    check_lanes(trace, "critical-path",
                IN_TEAM "work 0 1 40 10\nmain 0 0 19 0\n" IN_TEAM "tidy 0 0 18 5\n" IN_TEAM
                        "!$omp barrier 0 0 3 0\n");
    check_wait_notes(trace, "");
    check_invariants_and_close(trace);
}

/* Thread 0 is in the barrier from 20, and runs a task in 25 to 35: 50 - 20 - 10. Thread 1 steals
 * the other when all have entered, which is no wait, but the path follows it until 70. The barrier
 * has 22 busy ticks on thread 0 and 2 on thread 1, and tasks have 10 and 20. */
TEST(a_barrier_does_not_wait_while_it_runs_tasks) {
    struct trace *trace =
        load_scripts(trace_writer_new_team(2),
                     "0 +main 10 fork" BEGIN "new:1 new:2 +work 20 -" BARRIER
                     "25 run:1 +job 35 - done:1 run:0 72 -" END "join 80 -main",
                     "10" BEGIN "+work 50 -" BARRIER "run:2 +job 70 - done:2 run:0,1 72 -" END);
    check_lanes(trace, "waits", "omp_barrier " IN_TEAM "!$omp barrier 0 0 1 20 15 0\n");
    check_lanes(trace, "critical-path",
                IN_TEAM "work 0 1 40 15\n" IN_TEAM "job 0 1 20 5\nmain 0 0 18 0\n" IN_TEAM
                        "!$omp barrier 0 0 2 0\n");
    check_invariants_and_close(trace);
}

/* The taskwait lasts from 20 to 53, less 8 for the child that its thread runs. Until 50 it waits
 * for the stolen child, 2 + 20. The last 3 are its own, and so are the 3 that thread 1 waits for
 * it. */
TEST(a_taskwait_waits_for_the_thread_that_stole_its_child) {
    struct trace *trace = load_scripts(
        trace_writer_new_team(2),
        "0 +main 10 fork" BEGIN "new:1 new:2 20 +!$omp~taskwait 22 run:1 +job 30 - done:1 run:0 "
        "53 -" BARRIER "54 -" END "join 60 -main",
        "10" BEGIN "12" BARRIER "run:2 +job 50 - done:2 run:0,1 54 -" END);
    check_lanes(trace, "waits",
                "omp_taskwait " IN_TEAM "!$omp taskwait 0 0 1 25 20 0\n"
                "omp_barrier " IN_TEAM "!$omp barrier 0 1 1 3 3 0\n");
    check_lanes(trace, "causes", IN_TEAM "job 0 1 22 0 22\n" IN_TEAM "!$omp taskwait 0 0 3 3 6\n");
    check_invariants_and_close(trace);
}

/* Task 1 is in taskwait on thread 0 in 20 to 25, and goes on with it on thread 1 in 40 to 62. */
TEST(an_untied_task_waits_on_whichever_thread_runs_it) {
    struct trace *trace =
        load_scripts(trace_writer_new_team(2),
                     "0 +main 10 fork" BEGIN "new:1 run:1 +parent new:2 20 +!$omp~taskwait "
                     "25 run:2 +child 60 -child done:2 run:0 70" END "join 80 -main",
                     "10" BEGIN "40 run:1 62 -!$omp~taskwait 65 -parent done:1 run:0,1 70" END);
    check_lanes(trace, "waits",
                "omp_taskwait " IN_TEAM "parent > !$omp taskwait 0 1 1 22 22 0\n"
                "omp_taskwait " IN_TEAM "parent > !$omp taskwait 0 0 1 5 5 0\n");
    check_invariants_and_close(trace);
}

/* All four inner calls share the ticks from 45 to 50. Thread 0 waits 30 - 20 for thread 2, and
 * thread 3 waits 45 - 25 for thread 1. Then thread 0 waits 65 - 60 in the outer team. */
TEST(nested_teams_have_their_own_barriers) {
    struct trace_writer *writer = trace_writer_new_threaded(4);
    trace_writer_team(writer, FIRST_TEAM, (uint64_t[]){0, 1}, 2);
    trace_writer_team(writer, FIRST_TEAM + 1, (uint64_t[]){0, 2}, 2);
    trace_writer_team(writer, FIRST_TEAM + 2, (uint64_t[]){1, 3}, 2);
    struct trace *trace = load_scripts(
        writer,
        "0 +main 5 fork" BEGIN "10 fork {:1 +!$omp~parallel 20" BARRIER "50 - - }:1 join 60" BARRIER
        "66 -" END "join 70 -main",
        "5" BEGIN "10 fork {:2 +!$omp~parallel 45" BARRIER "50 - - }:2 join 65" BARRIER "66 -" END,
        "10 {:1 +!$omp~parallel 30" BARRIER "50 - - }:1",
        "10 {:2 +!$omp~parallel 25" BARRIER "50 - - }:2");
    check_lanes(trace, "waits",
                "omp_barrier " IN_TEAM "!$omp parallel > !$omp barrier 0 3 1 20 20 0\n"
                "omp_barrier " IN_TEAM "!$omp parallel > !$omp barrier 0 0 1 10 10 0\n"
                "omp_barrier " IN_TEAM "!$omp barrier 0 0 1 5 5 0\n");
    check_wait_notes(trace, "");
    check_invariants_and_close(trace);
}

TEST(a_barrier_needs_no_team_records_unless_teams_nest) {
    const char *worker = "10 +!$omp~parallel 30" BARRIER "31 - -";
    struct trace *trace =
        load_scripts(trace_writer_new_threaded(2), "0 +!$omp~parallel 20" BARRIER "31 - -", worker);
    check_lanes(trace, "waits", "omp_barrier !$omp parallel > !$omp barrier 0 0 1 10 10 0\n");
    check_invariants_and_close(trace);
    trace = load_scripts(trace_writer_new_threaded(2),
                         "0 +!$omp~parallel +!$omp~parallel 20" BARRIER "31 - - -", worker);
    check_lanes(trace, "waits", "");
    check_wait_notes(trace, "Left out: 2 OpenMP barrier calls with an unknown team.\n");
    check_invariants_and_close(trace);
}

TEST(a_barrier_that_lacks_a_member_is_counted) {
    struct trace *trace = load_scripts(trace_writer_new_team(3),
                                       "0 +main fork" BEGIN "10" BARRIER "50 -" END "join -main",
                                       "0" BEGIN "30" BARRIER "50 -" END, "0" BEGIN "5 +work");
    check_lanes(trace, "waits", "");
    check_wait_notes(trace, "Left out: 2 OpenMP barrier calls with an unknown team.\n");
    check_invariants_and_close(trace);
}

/* Lock 7 is released at 40 and 60: thread 1 waits 40 - 15, and thread 2 waits 60 - 20. Lock 8 is
 * free. Thread 2's 40 go to thread 1's 20 in `hold` and its wait of 25: 17.8 and 22.2. */
TEST(an_acquire_waits_for_the_previous_release) {
    struct trace *trace = load_scripts(
        trace_writer_new_threaded(3), "10 +omp_set_lock lock:7,1 - +hold 40 unlock:7,1 -",
        "15 +omp_set_lock 40 lock:7,2 - +hold 60 unlock:7,2 -",
        "12 +omp_set_lock 14 lock:8,1 - unlock:8,1 20 +omp_set_lock 63 lock:7,3 - 70 unlock:7,3");
    check_lanes(trace, "waits",
                "lock_contention omp_set_lock 0 2 1 40 40 0\n"
                "lock_contention omp_set_lock 0 1 1 25 25 0\n");
    check_lanes(trace, "causes", "hold 0 0 25 22.2222 47.2222\nhold 0 1 17.7778 0 17.7778\n");
    check_invariants_and_close(trace);
}

/* The main thread from 60, the other from its first call at 15, and the main one before. */
TEST(the_path_follows_a_pthread_from_its_join_to_its_creation) {
    struct trace *trace = load_scripts(trace_writer_new_threaded(2),
                                       "0 +main 10 +pthread_create create:1 14 - +other 30 - "
                                       "+pthread_join 63 wait:1 - 70 -",
                                       "15 begin:1 +work 60 - end:1");
    check_lanes(trace, "waits", "");
    check_lanes(
        trace, "critical-path",
        "main > pthread_create > work 0 1 45 0\nmain 0 0 17 0\n"
        "main > pthread_create 0 0 4 0\nmain > pthread_join 0 0 3 0\nmain > other 0 0 1 0\n");
    check_invariants_and_close(trace);
}

/* As in APEX's traces of HPX, the first thread has no calls. */
TEST(the_path_does_not_change_to_a_thread_without_calls) {
    struct trace *trace = load_scripts(trace_writer_new_threaded(2), "", "0 +a 30 - 40 +b 60 -");
    check_lanes(trace, "critical-path", "a 0 1 30 0\nb 0 1 20 0\n(outside any call) 0 1 10 10\n");
    check_invariants_and_close(trace);
}

static struct trace_writer *trace_writer_new_gpu(uint32_t streams) {
    struct trace_writer *writer = trace_writer_new(1);
    for (uint32_t i = 0; i < streams; i++)
        trace_writer_stream(writer, 0);
    return writer;
}

/* Kernels run in 20 to 40 and 43 to 60 of the call. The second was launched before the first ended,
 * so the path stays on the stream in the gap, and leaves it at 15. */
TEST(a_sync_waits_while_kernels_run) {
    struct trace *trace =
        load_scripts(trace_writer_new_gpu(1),
                     "0 +main 10 +cudaLaunchKernel 12 - 16 +cudaLaunchKernel 18 - "
                     "20 +cudaDeviceSynchronize 62 - 70 -",
                     "15 +a_kernel 40 - 43 +b_kernel 60 -");
    check_lanes(trace, "waits", "gpu_sync main > cudaDeviceSynchronize 0 0 1 37 20 0\n");
    check_lanes(trace, "causes", "a_kernel 0 1 20 0 20\nb_kernel 0 1 17 0 17\n");
    check_lanes(trace, "critical-path",
                "a_kernel 0 1 25 0\nmain 0 0 21 0\nb_kernel 0 1 17 0\n(outside any call) 0 1 3 3\n"
                "main > cudaDeviceSynchronize 0 0 2 0\nmain > cudaLaunchKernel 0 0 2 0\n");
    check_invariants_and_close(trace);
}

/* The second kernel is launched after the first has ended, so the first is not on the path. */
TEST(the_path_leaves_a_stream_that_has_nothing_queued) {
    struct trace *trace =
        load_scripts(trace_writer_new_gpu(1),
                     "0 +main 10 +cudaLaunchKernel 12 - 40 +cudaLaunchKernel 42 - "
                     "+cudaDeviceSynchronize 60 - -",
                     "15 +a_kernel 30 - 45 +b_kernel 60 -");
    check_lanes(trace, "critical-path",
                "main 0 0 38 0\nb_kernel 0 1 15 0\nmain > cudaLaunchKernel 0 0 4 0\n"
                "main > cudaDeviceSynchronize 0 0 3 0\n");
    check_invariants_and_close(trace);
}

/* The call lasts from 10 to 60. Stream 1 works in 5 to 30, stream 2 in 20 to 45, and stream 3 from
 * 50 until long after. */
static void check_sync(const char *region, uint32_t stream, const char *rows) {
    struct trace_writer *writer = trace_writer_new_gpu(3);
    trace_writer_define_launch_clues(writer);
    trace_writer_clued_call(writer, 0, (struct range){10, 60}, region, stream, NONE);
    struct trace *trace =
        load_scripts(writer, "", "5 +a_kernel 30 -", "20 copy 45 copied", "50 +b_kernel 200 -");
    check_rows("waits", rows, trace);
    check_invariants_and_close(trace);
}

TEST(a_sync_waits_for_the_streams_that_it_names) {
    check_sync("cudaDeviceSynchronize", NONE, "gpu_sync cudaDeviceSynchronize 0 1 45 20 0\n");
    check_sync("cudaStreamSynchronize", 1, "gpu_sync cudaStreamSynchronize 0 1 20 20 0\n");
    check_sync("cudaStreamSynchronize", 2, "gpu_sync cudaStreamSynchronize 0 1 25 25 0\n");
}

TEST(any_other_sync_waits_for_the_work_that_ends_in_it) {
    check_sync("cudaEventSynchronize", NONE, "gpu_sync cudaEventSynchronize 0 1 35 20 0\n");
    check_sync("cudaMemcpy", NONE, "gpu_sync cudaMemcpy 0 1 35 20 0\n");
    check_sync("cudaMemcpyAsync", NONE, "");
    check_sync("my_Synchronize", NONE, "");
}

/* The first kernel ends 5 after a call of 1,000, and the second 20 after. */
TEST(a_device_clock_may_be_one_percent_off) {
    struct trace *trace = load_scripts(
        trace_writer_new_gpu(1), "0 +cudaEventSynchronize 1000 - 2000 +cudaEventSynchronize 3000 -",
        "0 +a_kernel 1005 - 2000 +a_kernel 3020 -");
    check_rows("waits", "gpu_sync cudaEventSynchronize 0 1 1000 1000 0\n", trace);
    check_invariants_and_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_team_waits_for_its_last_thread),
        cmocka_unit_test(a_barrier_does_not_wait_while_it_runs_tasks),
        cmocka_unit_test(a_taskwait_waits_for_the_thread_that_stole_its_child),
        cmocka_unit_test(an_untied_task_waits_on_whichever_thread_runs_it),
        cmocka_unit_test(nested_teams_have_their_own_barriers),
        cmocka_unit_test(a_barrier_needs_no_team_records_unless_teams_nest),
        cmocka_unit_test(a_barrier_that_lacks_a_member_is_counted),
        cmocka_unit_test(an_acquire_waits_for_the_previous_release),
        cmocka_unit_test(the_path_follows_a_pthread_from_its_join_to_its_creation),
        cmocka_unit_test(the_path_does_not_change_to_a_thread_without_calls),
        cmocka_unit_test(a_sync_waits_while_kernels_run),
        cmocka_unit_test(the_path_leaves_a_stream_that_has_nothing_queued),
        cmocka_unit_test(a_sync_waits_for_the_streams_that_it_names),
        cmocka_unit_test(any_other_sync_waits_for_the_work_that_ends_in_it),
        cmocka_unit_test(a_device_clock_may_be_one_percent_off),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
