/* Devices, copies, launches and overlapping kernels on small traces whose answers are known. */
#include "base/text/text.h"
#include "index/mpi/links.h"
#include "render/timeline/rows.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/traces.h"
#include "tests/support/writers/gpu_scribe.h"

#include <inttypes.h>
#include <string.h>

static const struct selection everything = {.window = {0, UINT64_MAX}};

static void check_csv(const char *report, struct report_request request, const char *wanted) {
    request.selection = request.selection ? request.selection : &everything;
    check_csv_rows(report, &request, wanted);
}

/* Closes the trace. A link reads SENDER:SENT>RECEIVER:RECEIVED; a copy has its flow too. */
static void check_links(struct trace *trace, enum link_class which, const char *wanted) {
    const struct lane *lanes = trace->definitions->lanes.items;
    buffer text = {0};
    for (uint32_t lane = 0; lane < trace->definitions->lanes.count; lane++) {
        struct message_reader reader = {.list = index_links(trace->index, lane, which)};
        for (struct message link; message_read(&reader, &link);) {
            buffer_format(&text, "%" PRIu64 ":%" PRIu64 "%s%" PRIu64 ":%" PRIu64 "%s ",
                          lanes[link.sender].location, link.sent,
                          link_flows_back(&link) ? "<" : ">", lanes[link.receiver].location,
                          link.received, link.matched ? "" : "?");
            if (which == LINKS_COPY)
                buffer_format(&text, "%s %" PRIu64 ", ", link_kind_names[link.tag], link.bytes);
        }
    }
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    trace_close(trace);
}

/* Locations 1 and 2 are streams, and 3 is a second thread. */
static struct scribe *new_rank(void) {
    struct scribe *scribe = scribe_new(1);
    scribe_stream(scribe, 0);
    scribe_stream(scribe, 0);
    scribe_thread(scribe, 0);
    scribe_define_launch_clues(scribe);
    return scribe;
}

static void launch(struct scribe *scribe, ticks time, uint32_t stream, uint32_t call_site) {
    scribe_clued_call(scribe, 0, (struct range){time, time + 2}, "cudaLaunchKernel", stream,
                      call_site);
}

static void kernel(struct scribe *scribe, uint32_t stream, ticks time, uint32_t call_site) {
    scribe_clued_call(scribe, stream, (struct range){time, time + 5}, "a_kernel", NONE, call_site);
}

TEST(copies_are_links_whoever_records_them) {
    struct scribe *scribe = new_rank();
    scribe_copy_begin(scribe, 1, 10, REGION_COPY_TO_DEVICE, 1);
    scribe_copy_begin(scribe, 1, 12, REGION_COPY_TO_HOST, 2);
    scribe_copy_end(scribe, 1, 20);
    scribe_copy_end(scribe, 1, 22);
    scribe_copy_end(scribe, 1, 23);
    scribe_copy_begin(scribe, 1, 30, REGION_COPY_ON_DEVICE, 3);
    OTF2_EvtWriter *host = scribe_events(scribe, 0);
    OTF2_EvtWriter_RmaPut(host, NULL, 40, 0, 2, 4, 7);
    OTF2_EvtWriter_RmaPut(host, NULL, 41, 0, 3, 99, 9); /* Between threads: no copy. */
    OTF2_EvtWriter_RmaGet(host, NULL, 42, 0, 2, 5, 8);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 43, 0, 9);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 44, 0, 8);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 45, 0, 7);
    check_links(scribe_load(scribe), LINKS_COPY,
                "0:40>2:45 copy H→D 4, 0:42<2:44 copy D→H 5, 1:10<0:20 copy H→D 1, "
                "1:12>0:22 copy D→H 2, 1:30>1:30? copy D→D 3, ");
}

static struct trace *load_crossed_launches(bool with_streams, bool with_call_sites) {
    struct scribe *scribe = new_rank();
    launch(scribe, 10, with_streams ? 1 : NONE, with_call_sites ? 71 : NONE);
    launch(scribe, 20, with_streams ? 2 : NONE, with_call_sites ? 72 : NONE);
    kernel(scribe, 2, 30, with_call_sites ? 72 : NONE);
    kernel(scribe, 1, 40, with_call_sites ? 71 : NONE);
    return scribe_load(scribe);
}

TEST(streams_or_call_sites_tell_crossed_launches_apart) {
    check_links(load_crossed_launches(true, false), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
    check_links(load_crossed_launches(false, true), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
    check_links(load_crossed_launches(false, false), LINKS_LAUNCH, "");
}

TEST(a_stub_names_the_kernel_and_the_innermost_call_launches_it) {
    struct scribe *scribe = new_rank();
    scribe_enter(scribe, 0, 5, "a_kernel");
    scribe_enter(scribe, 0, 8, "cudaLaunchKernel");
    scribe_call(scribe, 0, 10, 12, "cuLaunchKernel");
    scribe_leave(scribe, 0, 13, "cudaLaunchKernel");
    scribe_leave(scribe, 0, 14, "a_kernel");
    scribe_call(scribe, 0, 15, 16, "cudaGraphLaunch");
    scribe_call(scribe, 0, 17, 18, "cudaLaunchHostFunc");
    scribe_call(scribe, 0, 20, 22, "b_kernel");
    scribe_call(scribe, 2, 30, 35, "b_kernel");
    scribe_call(scribe, 1, 40, 45, "a_kernel");
    check_links(scribe_load(scribe), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
}

static struct trace *load_one_stream(ticks second_launch, size_t kernels) {
    struct scribe *scribe = new_rank();
    launch(scribe, 10, NONE, NONE);
    launch(scribe, second_launch, NONE, NONE);
    for (size_t i = 0; i < kernels; i++)
        kernel(scribe, 1, 30 + 10 * i, NONE);
    return scribe_load(scribe);
}

TEST(one_stream_needs_equal_counts_and_no_kernel_before_its_launch) {
    check_links(load_one_stream(20, 2), LINKS_LAUNCH, "0:10>1:30 0:20>1:40 ");
    check_links(load_one_stream(20, 1), LINKS_LAUNCH, "");
    check_links(load_one_stream(20, 3), LINKS_LAUNCH, "");
    check_links(load_one_stream(41, 2), LINKS_LAUNCH, "");
}

TEST(launches_that_race_on_two_threads_are_not_linked) {
    struct scribe *scribe = new_rank();
    launch(scribe, 10, 1, NONE);
    scribe_clued_call(scribe, 3, (struct range){11, 15}, "cudaLaunchKernel", 1, NONE);
    scribe_clued_call(scribe, 3, (struct range){20, 25}, "cudaLaunchKernel", 1, NONE);
    for (ticks time = 30; time <= 50; time += 10)
        kernel(scribe, 1, time, NONE);
    check_links(scribe_load(scribe), LINKS_LAUNCH, "3:20>1:50 ");
}

/* A tick is a second. Kernels overlap on stream 1, and OpenMP constructs nest on stream 2. */
static struct trace *load_example(void) {
    struct scribe *scribe = new_rank();
    scribe_set_clock(scribe, 1);
    scribe_enter(scribe, 0, 0, "main");
    launch(scribe, 4, 1, NONE);
    scribe_call(scribe, 0, 35, 80, "MPI_Wait");
    scribe_leave(scribe, 0, 100, "main");
    scribe_clued_call(scribe, 3, (struct range){8, 9}, "cudaLaunchKernel", 1, NONE);

    scribe_enter(scribe, 1, 10, "a_kernel");
    scribe_enter(scribe, 1, 20, "b_kernel");
    scribe_leave(scribe, 1, 30, "a_kernel");
    scribe_leave(scribe, 1, 45, "b_kernel");

    scribe_copy_begin(scribe, 2, 40, REGION_COPY_TO_HOST, 64);
    scribe_copy_end(scribe, 2, 50);
    scribe_enter(scribe, 2, 60, "!$omp target @a.c:1");
    scribe_call(scribe, 2, 62, 68, "!$omp parallel");
    scribe_leave(scribe, 2, 70, "!$omp target @a.c:1");
    return scribe_load(scribe);
}

#define S ".000000000"

TEST(overlapping_kernels_have_their_own_paths_and_constructs_nest) {
    struct trace *trace = load_example();
    struct report_request request = {.trace = trace, .selection = &everything};
    char *tree = table_print("calltree", &request, FORMAT_CSV);
    check_contains(tree, "\na_kernel,a_kernel,1,1,20" S ",10" S);
    check_contains(tree, "\nb_kernel,b_kernel,1,1,25" S ",25" S);
    check_contains(tree, "\n!$omp target @a.c:1 > !$omp parallel,!$omp parallel,2,1,6" S);
    check(!strstr(tree, "kernel > "));
    free(tree);
    request.subject = "b_kernel";
    check_csv("calls", request, "0,1,b_kernel,20" S ",25" S "\n");
    check_csv("callers", request, ",b_kernel,1,25" S ",0.171233\n");
    trace_close(trace);
}

static void check_labels(const struct trace *trace, const struct view *view, const char *wanted) {
    struct rows rows = {0};
    buffer text = {0};
    rows_build(&rows, trace, view, NULL, 0);
    for (uint32_t row = 0; row < rows.list.count; row++)
        row_label(&rows, trace->definitions, row, false, &text);
    assert_string_equal(buffer_text(&text), wanted);
    array_free(&text);
    rows_free(&rows);
}

TEST(a_stream_with_overlapping_kernels_starts_open) {
    struct trace *trace = load_example();
    struct view view = {0};
    check_labels(trace, &view,
                 "▾ rank 0    thread 3    stream 1      slot 1      slot 2    stream 2");
    id_set_toggle(&view.expansion.closed, lane_at_location(trace, 1));
    check_labels(trace, &view, "▾ rank 0    thread 3    stream 1    stream 2");
    trace_close(trace);
}

TEST(the_reports_give_the_known_figures) {
    struct trace *trace = load_example();
    check_csv("gpu", (struct report_request){.trace = trace},
              "0,1,GPU,stream 1,2,35" S ",0,0,0" S ",65" S ",0" S ",10" S ",2,9" S "\n"
              "0,2,GPU,stream 2,1,10" S ",1,64,10" S ",80" S ",5" S ",10" S ",0,\n");
    struct report_request by_device = {.trace = trace, .split = SPLIT_BY_DEVICE};
    check_csv("gpu", by_device, "0,GPU,2,3,45" S ",1,64,10" S ",50" S ",5" S ",20" S ",2,9" S "\n");
    by_device.top = 2;
    check_csv("gpu-gaps", by_device,
              "0,GPU,2,70" S ",30" S ",0,main,20" S ",\"67% main, 33% MPI_Wait\"\n"
              "0,GPU,2,0" S ",10" S ",0,main,8" S ",\"80% main, 20% cudaLaunchKernel\"\n");
    struct selection early = {.window = {15, 25}};
    check_csv("kernels", (struct report_request){.trace = trace, .selection = &early},
              "a_kernel,1,10" S ",10" S ",10" S ",10" S ",0.666667,0,\n"
              "b_kernel,1,5" S ",5" S ",5" S ",5" S ",0.333333,1,12" S "\n");
    trace_close(trace);
}

static bool is_not_hidden(const void *hidden, const struct call_facts *call) {
    return call->region != *(const uint32_t *)hidden && !region_is_copy(call->region);
}

TEST(hidden_kernels_and_copies_leave_the_figures) {
    struct trace *whole = load_example();
    uint32_t hidden = region_named(whole, "a_kernel");
    struct sieve sieve = {.context = &hidden, .keeps_call = is_not_hidden};
    struct trace *trace = trace_filter(whole, &sieve, NULL, &(struct error){0});
    check_csv("gpu", (struct report_request){.trace = trace, .split = SPLIT_BY_DEVICE},
              "0,GPU,2,2,35" S ",0,0,0" S ",65" S ",0" S ",20" S ",1,12" S "\n");
    trace_close(trace);
    trace_close(whole);
}

TEST(a_gap_is_put_down_to_the_thread_that_ends_it) {
    struct scribe *scribe = new_rank();
    scribe_set_clock(scribe, 1);
    scribe_call(scribe, 0, 0, 15, "main");
    scribe_call(scribe, 3, 0, 8, "prepare");
    scribe_call(scribe, 3, 8, 10, "cudaLaunchKernel");
    kernel(scribe, 1, 10, NONE);
    struct trace *trace = scribe_load(scribe);
    check_csv("gpu-gaps", (struct report_request){.trace = trace, .split = SPLIT_BY_DEVICE},
              "0,GPU,2,0" S ",10" S ",3,prepare,8" S ",\"80% prepare, 20% cudaLaunchKernel\"\n");
    trace_close(trace);
}

TEST(a_lost_stream_is_not_called_idle) {
    struct scribe *scribe = new_rank();
    scribe_call(scribe, 0, 0, 50, "main");
    kernel(scribe, 1, 10, NONE);
    kernel(scribe, 2, 10, NONE);
    const char *folder = scribe_finish(scribe);
    check_equal(remove(path_in(folder, "run/2.evt")), 0);
    struct trace *trace = load_trace(folder, 1);
    struct report_request request = {.trace = trace, .selection = &everything};
    struct kept_table table = table_keep("gpu", &request);
    check(!table_cell(&table, 0, "idle_s")->absent && table_cell(&table, 1, "idle_s")->absent);
    table_free(&table);
    table = table_keep("gpu-gaps", &request);
    check_equal(table.rows, 2);
    table_free(&table);
    trace_close(trace);
}

static void define_stream(struct scribe *scribe, uint64_t id, const char *name, uint32_t group) {
    OTF2_GlobalDefWriter_WriteLocation(scribe_global_definitions(scribe), id,
                                       scribe_string(scribe, name),
                                       OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 0, group);
}

TEST(streams_are_ordered_by_device_and_number) {
    struct scribe *scribe = scribe_new(1);
    OTF2_GlobalDefWriter *global = scribe_global_definitions(scribe);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 1, scribe_string(scribe, "3"),
                                             scribe_string(scribe, "ROCm Device"), 0);
    for (uint32_t context = 1; context <= 2; context++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(global, context, 0,
                                                OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 1, 0);
        define_stream(scribe, 10 + context, "queue", context);
    }
    define_stream(scribe, 13, "CUDA[10:7]", 0);
    define_stream(scribe, 14, "CUDA[2:13]", 0);
    define_stream(scribe, 15, "CUDA[2:7]", 0);
    OTF2_GlobalDefWriter_WriteRegion(global, 0, scribe_string(scribe, "COMPUTE IDLE"), 0, 0,
                                     OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA, 0, 0, 0, 0);
    struct trace *trace = scribe_load(scribe);
    check_labels(
        trace, &(struct view){0},
        "▾ rank 0    CUDA[2:7]    CUDA[2:13]    CUDA[10:7]    ROCm 3 queue    ROCm 3 queue");
    const struct definitions *definitions = trace->definitions;
    check_equal(definitions->devices.count, 3);
    assert_string_equal(definitions->devices.items[1].name, "CUDA 10");
    check_equal(definitions->lanes.items[0].device, NONE);
    check_equal(definitions->regions.items[region_named(trace, "COMPUTE IDLE")].group,
                GROUP_TRACER);
    trace_close(trace);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(copies_are_links_whoever_records_them),
        cmocka_unit_test(streams_or_call_sites_tell_crossed_launches_apart),
        cmocka_unit_test(a_stub_names_the_kernel_and_the_innermost_call_launches_it),
        cmocka_unit_test(one_stream_needs_equal_counts_and_no_kernel_before_its_launch),
        cmocka_unit_test(launches_that_race_on_two_threads_are_not_linked),
        cmocka_unit_test(overlapping_kernels_have_their_own_paths_and_constructs_nest),
        cmocka_unit_test(a_stream_with_overlapping_kernels_starts_open),
        cmocka_unit_test(the_reports_give_the_known_figures),
        cmocka_unit_test(hidden_kernels_and_copies_leave_the_figures),
        cmocka_unit_test(a_gap_is_put_down_to_the_thread_that_ends_it),
        cmocka_unit_test(a_lost_stream_is_not_called_idle),
        cmocka_unit_test(streams_are_ordered_by_device_and_number),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
