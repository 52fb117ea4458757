/* Known answers for sampled traces, written as Score-P and lo2s write them. test_index.c checks
 * random ones against brute force. */
#include "index/query/sites.h"
#include "tests/support/check.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

static void sample(struct trace_writer *writer, ticks time, uint32_t context, uint32_t distance) {
    OTF2_EvtWriter_CallingContextSample(trace_writer_events(writer, 0), NULL, time, context,
                                        distance, 0);
}

static void enter(struct trace_writer *writer, ticks time, uint32_t context, uint32_t distance) {
    OTF2_EvtWriter_CallingContextEnter(trace_writer_events(writer, 0), NULL, time, context,
                                       distance);
}

static void leave(struct trace_writer *writer, ticks time, uint32_t context) {
    OTF2_EvtWriter_CallingContextLeave(trace_writer_events(writer, 0), NULL, time, context);
}

static char *report_of(const struct trace *trace, const char *report) {
    struct report_request request = {.trace = trace,
                                     .selection = &(struct selection){.window = ALL_TIME}};
    return printed_report(report, &request, FORMAT_CSV);
}

static struct trace *load_instrumented(void) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_enter(writer, 0, 0, "main");
    trace_writer_call(writer, 0, 0, 20, "solve");
    trace_writer_enter(writer, 0, 20, "solve");
    trace_writer_call(writer, 0, 35, 50, "MPI_Recv");
    trace_writer_leave(writer, 0, 60, "solve");
    trace_writer_leave(writer, 0, 70, "main");
    return trace_writer_load(writer);
}

TEST(samples_among_enters_give_the_figures_of_an_instrumented_run) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t root = trace_writer_context(writer, "main", NONE);
    uint32_t solve = trace_writer_context(writer, "solve", root);
    uint32_t other_line = trace_writer_context(writer, "solve", root);
    uint32_t receive = trace_writer_context(writer, "MPI_Recv", other_line);
    sample(writer, 0, solve, 3);
    sample(writer, 10, other_line, 1);
    sample(writer, 20, solve, 2);
    sample(writer, 30, solve, 0);
    enter(writer, 35, receive, 2);
    sample(writer, 40, receive, 1);
    leave(writer, 50, receive);
    sample(writer, 60, root, 1);
    sample(writer, 70, root, 1);
    struct trace *sampled = trace_writer_load(writer);
    struct trace *instrumented = load_instrumented();
    const char *const compared[] = {"profile", "calltree", "calls", "health"};
    for (size_t i = 0; i < COUNT_OF(compared); i++) {
        char *found = report_of(sampled, compared[i]);
        char *wanted = report_of(instrumented, compared[i]);
        assert_string_equal(found, wanted);
        free(found);
        free(wanted);
    }
    check(lane_ends_sampled(sampled->index, 0));
    check(!lane_ends_sampled(instrumented->index, 0));
    trace_close(sampled);
    trace_close(instrumented);
}

TEST(an_enter_without_a_leave_is_still_unfinished) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t receive =
        trace_writer_context(writer, "MPI_Recv", trace_writer_context(writer, "main", NONE));
    enter(writer, 0, receive, 3);
    sample(writer, 10, receive, 1);
    struct trace *trace = trace_writer_load(writer);
    check_equal(anomaly_count(trace, ANOMALY_UNFINISHED_CALL), 2);
    check(!lane_ends_sampled(trace->index, 0));
    trace_close(trace);
}

TEST(lo2s_samples_join_into_calls_that_end_when_the_thread_is_descheduled) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_set_creator(writer, "lo2s - v1.7.0");
    trace_writer_set_clock(writer, 1);
    uint32_t thread = trace_writer_context(writer, "app (42)", NONE);
    uint32_t solve =
        trace_writer_context(writer, "solve", trace_writer_context(writer, "main", thread));
    for (ticks slice = 0; slice <= 100; slice += 100) {
        enter(writer, slice, thread, 2);
        for (ticks time = 10; time <= 30; time += 10)
            sample(writer, slice + time, solve, 3);
        leave(writer, slice + 40, thread);
    }
    struct trace *trace = trace_writer_load(writer);
    char *profile = report_of(trace, "profile");
    check_contains(profile, "solve,application,2,60.000000000,60.000000000,");
    check_contains(profile, "app (42),application,2,80.000000000,20.000000000,");
    free(profile);
    trace_close(trace);
}

TEST(sampled_frames_are_grouped_by_their_librarys_names) {
    static const struct {
        const char *name;
        OTF2_Paradigm paradigm;
        enum group group;
    } cases[] = {
        {"PMPI_Send", OTF2_PARADIGM_SAMPLING, GROUP_MPI},
        {"MPI_Recv", OTF2_PARADIGM_SAMPLING, GROUP_MPI},
        {"opal_progress", OTF2_PARADIGM_SAMPLING, GROUP_MPI},
        {"__kmp_fork_barrier", OTF2_PARADIGM_SAMPLING, GROUP_OPENMP},
        {"shmem_quiet", OTF2_PARADIGM_SAMPLING, GROUP_SHMEM},
        {"solve._omp_fn.0", OTF2_PARADIGM_SAMPLING, GROUP_APPLICATION},
        {"opal_own_timer", OTF2_PARADIGM_USER, GROUP_APPLICATION},
    };
    struct trace_writer *writer = trace_writer_new(1);
    for (uint32_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t name = trace_writer_string(writer, cases[i].name);
        OTF2_GlobalDefWriter_WriteRegion(trace_writer_global_definitions(writer), 100 + i, name,
                                         name, 0, OTF2_REGION_ROLE_FUNCTION, cases[i].paradigm, 0,
                                         0, 0, 0);
    }
    trace_writer_call(writer, 0, 0, 1, "main");
    struct trace *trace = trace_writer_load(writer);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        check_context("%s", cases[i].name);
        check_equal(trace->definitions->regions.items[region_named(trace, cases[i].name)].group,
                    cases[i].group);
    }
    trace_close(trace);
}

TEST(an_enter_belongs_to_its_innermost_frame_alone) {
    struct trace_writer *writer = trace_writer_new(1);
    uint32_t solve = trace_writer_context(writer, "solve", OTF2_UNDEFINED_CALLING_CONTEXT);
    uint32_t receive = trace_writer_context(writer, "MPI_Recv", solve);
    enter(writer, 10, receive, 3);
    leave(writer, 20, receive);
    struct trace *trace = trace_writer_load(writer);
    struct query *query = query_open(trace->index, NULL);
    for (uint32_t depth = 1; depth <= 2; depth++) {
        struct call call;
        check(call_after_step(query, 0, 0, depth, &call));
        check_equal(call_owns_event(query, &call, call.enter), depth == 2);
        check_equal(call_owns_event(query, &call, call.leave), depth == 2);
    }
    query_close(query);
    trace_close(trace);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_enter_belongs_to_its_innermost_frame_alone),
        cmocka_unit_test(samples_among_enters_give_the_figures_of_an_instrumented_run),
        cmocka_unit_test(an_enter_without_a_leave_is_still_unfinished),
        cmocka_unit_test(lo2s_samples_join_into_calls_that_end_when_the_thread_is_descheduled),
        cmocka_unit_test(sampled_frames_are_grouped_by_their_librarys_names),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
