/* The reports on small traces whose answers are known, and how they are printed. */
#include "base/text/text.h"
#include "tests/support/check.h"
#include "tests/support/tables.h"
#include "tests/support/traces.h"
#include "tests/support/writers/trace_writer.h"

static const struct selection everything = {.window = {0, UINT64_MAX}};

/* Time zero is tick 1000. */
static struct trace *load_example(void) {
    struct trace_writer *writer = trace_writer_new(2);
    uint32_t stream = trace_writer_stream(writer, 0);
    trace_writer_enter(writer, 0, 1000, "main");
    trace_writer_enter(writer, 0, 1010, "_Z3fibi");
    trace_writer_call(writer, 0, 1020, 1030, "_Z3fibi");
    trace_writer_leave(writer, 0, 1050, "_Z3fibi");
    trace_writer_enter(writer, 0, 1060, "MPI_Send");
    trace_writer_send(writer, 0, 1060, 1, 7, 4096);
    trace_writer_send(writer, 0, 1070, 1, 8, 4);
    trace_writer_leave(writer, 0, 1075, "MPI_Send");
    trace_writer_leave(writer, 0, 1100, "main");

    trace_writer_enter(writer, 1, 1005, "main");
    trace_writer_enter(writer, 1, 1008, "MPI_Recv");
    trace_writer_receive(writer, 1, 1080, 0, 7, 4096);
    trace_writer_leave(writer, 1, 1080, "MPI_Recv");

    trace_writer_copy_begin(writer, stream, 1010, REGION_COPY_TO_DEVICE, 64);
    trace_writer_enter(writer, stream, 1020, "a_kernel");
    trace_writer_copy_end(writer, stream, 1025);
    trace_writer_enter(writer, stream, 1030, "b_kernel");
    trace_writer_leave(writer, stream, 1040, "a_kernel");
    trace_writer_copy_begin(writer, stream, 1045, REGION_COPY_TO_HOST, 64);
    trace_writer_leave(writer, stream, 1052, "b_kernel");
    trace_writer_copy_end(writer, stream, 1090);
    return trace_writer_load(writer);
}

static void check_printed(const char *report, struct report_request request,
                          enum table_format format, const char *wanted) {
    char *text = printed_report(report, &request, format);
    assert_string_equal(text, wanted);
    free(text);
}

static void check_example(const char *report, const struct selection *selection,
                          enum group_by group_by, enum table_format format, const char *wanted) {
    struct trace *trace = load_example();
    struct report_request request = {.trace = trace, .selection = selection, .group_by = group_by};
    check_printed(report, request, format, wanted);
    trace_close(trace);
}

TEST(info_describes_the_trace) {
    check_example("info", &everything, GROUP_BY_NONE, FORMAT_JSON,
                  "{\"report\": \"info\", \"rows\": [\n"
                  "  {\"ranks\": 2, \"lanes\": 3, \"gpu_streams\": 1, \"events\": 22, "
                  "\"messages\": 1, \"duration_s\": 0.000000100, \"creator\": \"tview tests\", "
                  "\"clock_shift_s\": 0.000000000, \"clock_error_s\": null}\n"
                  "]}\n");
}

TEST(info_of_the_parts_adds_up_to_the_whole) {
    struct trace *trace = load_trace("sample-traces/gpu-jacobi", 1);
    struct range whole = trace_range(trace);
    const ticks cuts[] = {whole.begin, whole.begin + 1, whole.begin + 64000000, whole.end - 1,
                          whole.end};
    uint64_t events = 0;
    uint64_t messages = 0;
    uint64_t duration = 0;
    for (size_t part = 0; part + 1 < COUNT_OF(cuts); part++) {
        struct selection selection = {.window = {cuts[part], cuts[part + 1]}};
        struct kept_table table =
            table_keep("info", &(struct report_request){.trace = trace, .selection = &selection});
        check(table_number(&table, 0, "events") > 0);
        events += table_number(&table, 0, "events");
        messages += table_number(&table, 0, "messages");
        duration += table_number(&table, 0, "duration_s");
        kept_table_free(&table);
    }
    check_equal(events, trace_event_count(trace));
    check_equal(messages, trace_message_count(trace));
    check_equal(duration, range_length(whole) - 1);
    trace_close(trace);
}

TEST(the_profile_counts_recursion_once_and_leaves_copies_out) {
    check_example("profile", &everything, GROUP_BY_NONE, FORMAT_CSV,
                  "region,group,calls,inclusive_s,exclusive_s,share,min_s,mean_s,max_s,max_rank\n"
                  "MPI_Recv,MPI,1,0.000000072,0.000000072,0.347826,"
                  "0.000000000,0.000000036,0.000000072,1\n"
                  "main,application,2,0.000000175,0.000000048,0.231884,"
                  "0.000000003,0.000000024,0.000000045,0\n"
                  "fib(int),application,2,0.000000040,0.000000040,0.193237,"
                  "0.000000000,0.000000020,0.000000040,0\n"
                  "b_kernel,kernel,1,0.000000022,0.000000022,0.106280,"
                  "0.000000000,0.000000011,0.000000022,0\n"
                  "MPI_Send,MPI,1,0.000000015,0.000000015,0.072464,"
                  "0.000000000,0.000000007,0.000000015,0\n"
                  "a_kernel,kernel,1,0.000000020,0.000000010,0.048309,"
                  "0.000000000,0.000000005,0.000000010,0\n");
}

TEST(the_profile_by_group_counts_nested_members_once) {
    check_example("profile", &everything, GROUP_BY_GROUP, FORMAT_CSV,
                  "group,calls,inclusive_s,exclusive_s,share,min_s,mean_s,max_s,max_rank\n"
                  "application,4,0.000000175,0.000000088,0.425121,"
                  "0.000000003,0.000000044,0.000000085,0\n"
                  "MPI,2,0.000000087,0.000000087,0.420290,"
                  "0.000000015,0.000000043,0.000000072,1\n"
                  "kernel,2,0.000000042,0.000000032,0.154589,"
                  "0.000000000,0.000000016,0.000000032,0\n");
}

TEST(a_selection_clips_the_profile) {
    const struct selection selection = {.window = {1050, 1065}, .ranks = {1, {{0, 0, 1}}}};
    check_example("profile", &selection, GROUP_BY_LANE, FORMAT_CSV,
                  "rank,lane,region,group,calls,inclusive_s,exclusive_s,share\n"
                  "0,0,main,application,1,0.000000015,0.000000010,0.588235\n"
                  "0,0,MPI_Send,MPI,1,0.000000005,0.000000005,0.294118\n"
                  "0,2,b_kernel,kernel,1,0.000000002,0.000000002,0.117647\n");
}

TEST(the_matrix_counts_unmatched_sends_and_messages_does_not) {
    check_example(
        "matrix", &everything, GROUP_BY_NONE, FORMAT_CSV,
        "sender,receiver,messages,bytes,time_s,rate\n0,1,2,4100,0.000000020,204800000000\n");
    check_example("messages", &everything, GROUP_BY_NONE, FORMAT_CSV,
                  "sender,receiver,comm,tag,bytes,send_s,receive_s,duration_s\n"
                  "0,1,MPI_COMM_WORLD,7,4096,0.000000060,0.000000080,0.000000020\n");
    const struct selection before = {.window = {0, 1060}};
    check_example("messages", &before, GROUP_BY_NONE, FORMAT_JSON,
                  "{\"report\": \"messages\", \"rows\": []}\n");
}

/* Both ranks gather from 10 to 30, with the record at 20. Rank 0 also completes a barrier at 40. */
static struct trace *load_collectives(void) {
    struct trace_writer *writer = trace_writer_new(2);
    for (uint32_t rank = 0; rank < 2; rank++) {
        OTF2_EvtWriter *events = trace_writer_events(writer, rank);
        trace_writer_enter(writer, rank, 0, "main");
        trace_writer_enter(writer, rank, 10 + rank, "MPI_Gather");
        OTF2_EvtWriter_MpiCollectiveBegin(events, NULL, 12);
        OTF2_EvtWriter_MpiCollectiveEnd(events, NULL, 20, OTF2_COLLECTIVE_OP_GATHER, COMM_WORLD, 0,
                                        8, rank == 0 ? 16 : 0);
        if (rank == 1)
            trace_writer_call(writer, rank, 22, 28, "on_error");
        trace_writer_leave(writer, rank, 30, "MPI_Gather");
    }
    OTF2_EvtWriter *events = trace_writer_events(writer, 0);
    OTF2_EvtWriter_NonBlockingCollectiveRequest(events, NULL, 35, 1);
    OTF2_EvtWriter_NonBlockingCollectiveComplete(events, NULL, 40, OTF2_COLLECTIVE_OP_BARRIER,
                                                 COMM_SELF, 0, 0, 0, 1);
    return trace_writer_load(writer);
}

TEST(collectives_are_clipped_whether_they_block_or_not) {
#define HEAD "operation,comm,calls,bytes_sent,bytes_received,time_s,longest_s\n"
#define BARRIER "non-blocking barrier,MPI_COMM_SELF,1,0,0,0.000000005,0.000000005\n"
    static const struct {
        struct range window;
        const char *wanted;
    } cases[] = {
        {{0, 41}, HEAD "gather,MPI_COMM_WORLD,2,16,16,0.000000039,0.000000020\n" BARRIER},
        {{0, 10}, HEAD},
        {{0, 11}, HEAD "gather,MPI_COMM_WORLD,1,8,16,0.000000001,0.000000001\n"},
        {{25, 26}, HEAD "gather,MPI_COMM_WORLD,2,16,16,0.000000002,0.000000001\n"},
        {{29, 35}, HEAD "gather,MPI_COMM_WORLD,2,16,16,0.000000002,0.000000001\n"},
        {{30, 40}, HEAD BARRIER},
        {{40, 41}, HEAD},
    };
    struct trace *trace = load_collectives();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct selection selection = {.window = cases[i].window};
        check_printed("collectives",
                      (struct report_request){.trace = trace, .selection = &selection}, FORMAT_CSV,
                      cases[i].wanted);
    }
    trace_close(trace);
}

TEST(health_names_each_anomaly_and_its_lane) {
    struct trace *trace = load_example();
    struct report_request request = {.trace = trace, .selection = &everything};
    char *text = printed_report("health", &request, FORMAT_CSV);
    check_contains(text, "kind,rank,lane,count,first_s,explanation,shift_s\n"
                         "unfinished_call,1,1,1,0.000000005,");
    check_contains(text, "\nunmatched_send,0,0,1,0.000000070,");
    free(text);
    trace_close(trace);
}

TEST(text_shows_the_first_rows_and_counts_the_rest) {
    struct trace_writer *writer = trace_writer_new(2);
    for (ticks time = 0; time < 1234; time++) {
        trace_writer_send(writer, 0, time, 1, 0, 65536);
        trace_writer_receive(writer, 1, time + 1, 0, 0, 65536);
    }
    struct trace *trace = trace_writer_load(writer);
    struct report_request request = {.trace = trace, .selection = &everything};
    char *text = printed_report("messages", &request, FORMAT_TEXT);
    check_contains(text, "64 KiB  0.000000029 s  0.000000030 s      1 ns\n... and 1,204 more");
    free(text);
    check_printed("profile", request, FORMAT_TEXT, "No calls in this selection.\n");
    trace_close(trace);
}

static void check_name(const char *name, enum table_format format, const char *wanted) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_call(writer, 0, 1, 2, name);
    struct trace *trace = trace_writer_load(writer);
    struct report_request request = {.trace = trace, .selection = &everything};
    char *text = printed_report("profile", &request, format);
    check_contains(text, wanted);
    free(text);
    trace_close(trace);
}

TEST(csv_holds_no_formulas_or_control_characters) {
    check_name("=1+1", FORMAT_CSV, "\n'=1+1,");
    check_name("  @SUM(1,2)", FORMAT_CSV, "\n\"'  @SUM(1,2)\",");
    check_name("+a", FORMAT_CSV, "\n'+a,");
    check_name("-a", FORMAT_CSV, "\n'-a,");
    check_name("a;=b", FORMAT_CSV, "\n\"a;=b\",");
    check_name("say \"x\"", FORMAT_CSV, "\n\"say \"\"x\"\"\",");
    check_name("\t=a\r\n\x1b[2J\xff", FORMAT_CSV, "\n\ufffd=a\ufffd\ufffd\ufffd[2J\ufffd,");
}

TEST(json_is_escaped_to_plain_ascii) {
    check_name("\"\\\n\x1b\x7f\xff\u00e9\U0001f600", FORMAT_JSON,
               "\"\\\"\\\\\\u000a\\u001b\\u007f\\ufffd\\u00e9\\ud83d\\ude00\"");
}

TEST(text_cannot_drive_the_terminal) {
    check_name("\x1b]0;x\a\xc2\x9b", FORMAT_TEXT, "\n\ufffd]0;x\ufffd\ufffd ");
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(info_describes_the_trace),
        cmocka_unit_test(info_of_the_parts_adds_up_to_the_whole),
        cmocka_unit_test(the_profile_counts_recursion_once_and_leaves_copies_out),
        cmocka_unit_test(the_profile_by_group_counts_nested_members_once),
        cmocka_unit_test(a_selection_clips_the_profile),
        cmocka_unit_test(the_matrix_counts_unmatched_sends_and_messages_does_not),
        cmocka_unit_test(collectives_are_clipped_whether_they_block_or_not),
        cmocka_unit_test(health_names_each_anomaly_and_its_lane),
        cmocka_unit_test(text_shows_the_first_rows_and_counts_the_rest),
        cmocka_unit_test(csv_holds_no_formulas_or_control_characters),
        cmocka_unit_test(json_is_escaped_to_plain_ascii),
        cmocka_unit_test(text_cannot_drive_the_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
