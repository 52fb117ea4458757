/* Devices, copies, launches and overlapping kernels on small traces whose answers are known. */
#include "base/text/text.h"
#include "index/mpi/links.h"
#include "render/timeline/rows.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/reference/tables_expected.h"
#include "tests/support/traces.h"
#include "tests/support/writers/gpu_writer.h"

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
static struct trace_writer *new_rank(void) {
    struct trace_writer *writer = trace_writer_new(1);
    trace_writer_stream(writer, 0);
    trace_writer_stream(writer, 0);
    trace_writer_thread(writer, 0);
    trace_writer_define_launch_clues(writer);
    return writer;
}

static void launch(struct trace_writer *writer, ticks time, uint32_t stream, uint32_t call_site) {
    trace_writer_clued_call(writer, 0, (struct range){time, time + 2}, "cudaLaunchKernel", stream,
                            call_site);
}

static void kernel(struct trace_writer *writer, uint32_t stream, ticks time, uint32_t call_site) {
    trace_writer_clued_call(writer, stream, (struct range){time, time + 5}, "a_kernel", NONE,
                            call_site);
}

TEST(copies_are_links_whoever_records_them) {
    struct trace_writer *writer = new_rank();
    trace_writer_copy_begin(writer, 1, 10, REGION_COPY_TO_DEVICE, 1);
    trace_writer_copy_begin(writer, 1, 12, REGION_COPY_TO_HOST, 2);
    trace_writer_copy_end(writer, 1, 20);
    trace_writer_copy_end(writer, 1, 22);
    trace_writer_copy_end(writer, 1, 23);
    trace_writer_copy_begin(writer, 1, 30, REGION_COPY_ON_DEVICE, 3);
    OTF2_EvtWriter *host = trace_writer_events(writer, 0);
    OTF2_EvtWriter_RmaPut(host, NULL, 40, 0, 2, 4, 7);
    OTF2_EvtWriter_RmaPut(host, NULL, 41, 0, 3, 99, 9); /* Between threads: no copy. */
    OTF2_EvtWriter_RmaGet(host, NULL, 42, 0, 2, 5, 8);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 43, 0, 9);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 44, 0, 8);
    OTF2_EvtWriter_RmaOpCompleteBlocking(host, NULL, 45, 0, 7);
    check_links(trace_writer_load(writer), LINKS_COPY,
                "0:40>2:45 copy H→D 4, 0:42<2:44 copy D→H 5, 1:10<0:20 copy H→D 1, "
                "1:12>0:22 copy D→H 2, 1:30>1:30? copy D→D 3, ");
}

static struct trace *load_crossed_launches(bool with_streams, bool with_call_sites) {
    struct trace_writer *writer = new_rank();
    launch(writer, 10, with_streams ? 1 : NONE, with_call_sites ? 71 : NONE);
    launch(writer, 20, with_streams ? 2 : NONE, with_call_sites ? 72 : NONE);
    kernel(writer, 2, 30, with_call_sites ? 72 : NONE);
    kernel(writer, 1, 40, with_call_sites ? 71 : NONE);
    return trace_writer_load(writer);
}

TEST(streams_or_call_sites_tell_crossed_launches_apart) {
    check_links(load_crossed_launches(true, false), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
    check_links(load_crossed_launches(false, true), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
    check_links(load_crossed_launches(false, false), LINKS_LAUNCH, "");
}

TEST(a_stub_names_the_kernel_and_the_innermost_call_launches_it) {
    struct trace_writer *writer = new_rank();
    trace_writer_enter(writer, 0, 5, "a_kernel");
    trace_writer_enter(writer, 0, 8, "cudaLaunchKernel");
    trace_writer_call(writer, 0, 10, 12, "cuLaunchKernel");
    trace_writer_leave(writer, 0, 13, "cudaLaunchKernel");
    trace_writer_leave(writer, 0, 14, "a_kernel");
    trace_writer_call(writer, 0, 15, 16, "cudaGraphLaunch");
    trace_writer_call(writer, 0, 17, 18, "cudaLaunchHostFunc");
    trace_writer_call(writer, 0, 20, 22, "b_kernel");
    trace_writer_call(writer, 2, 30, 35, "b_kernel");
    trace_writer_call(writer, 1, 40, 45, "a_kernel");
    check_links(trace_writer_load(writer), LINKS_LAUNCH, "0:10>1:40 0:20>2:30 ");
}

static struct trace *load_one_stream(ticks second_launch, size_t kernels) {
    struct trace_writer *writer = new_rank();
    launch(writer, 10, NONE, NONE);
    launch(writer, second_launch, NONE, NONE);
    for (size_t i = 0; i < kernels; i++)
        kernel(writer, 1, 30 + 10 * i, NONE);
    return trace_writer_load(writer);
}

TEST(one_stream_needs_equal_counts_and_no_kernel_before_its_launch) {
    check_links(load_one_stream(20, 2), LINKS_LAUNCH, "0:10>1:30 0:20>1:40 ");
    check_links(load_one_stream(20, 1), LINKS_LAUNCH, "");
    check_links(load_one_stream(20, 3), LINKS_LAUNCH, "");
    check_links(load_one_stream(41, 2), LINKS_LAUNCH, "");
}

TEST(launches_that_race_on_two_threads_are_not_linked) {
    struct trace_writer *writer = new_rank();
    launch(writer, 10, 1, NONE);
    trace_writer_clued_call(writer, 3, (struct range){11, 15}, "cudaLaunchKernel", 1, NONE);
    trace_writer_clued_call(writer, 3, (struct range){20, 25}, "cudaLaunchKernel", 1, NONE);
    for (ticks time = 30; time <= 50; time += 10)
        kernel(writer, 1, time, NONE);
    check_links(trace_writer_load(writer), LINKS_LAUNCH, "3:20>1:50 ");
}

/* A tick is a second. Kernels overlap on stream 1, and OpenMP constructs nest on stream 2. */
static struct trace *load_example(void) {
    struct trace_writer *writer = new_rank();
    trace_writer_set_clock(writer, 1);
    trace_writer_enter(writer, 0, 0, "main");
    launch(writer, 4, 1, NONE);
    trace_writer_call(writer, 0, 35, 80, "MPI_Wait");
    trace_writer_leave(writer, 0, 100, "main");
    trace_writer_clued_call(writer, 3, (struct range){8, 9}, "cudaLaunchKernel", 1, NONE);

    trace_writer_enter(writer, 1, 10, "a_kernel");
    trace_writer_enter(writer, 1, 20, "b_kernel");
    trace_writer_leave(writer, 1, 30, "a_kernel");
    trace_writer_leave(writer, 1, 45, "b_kernel");

    trace_writer_copy_begin(writer, 2, 40, REGION_COPY_TO_HOST, 64);
    trace_writer_copy_end(writer, 2, 50);
    trace_writer_enter(writer, 2, 60, "!$omp target @a.c:1");
    trace_writer_call(writer, 2, 62, 68, "!$omp parallel");
    trace_writer_leave(writer, 2, 70, "!$omp target @a.c:1");
    return trace_writer_load(writer);
}

#define S ".000000000"

TEST(overlapping_kernels_have_their_own_paths_and_constructs_nest) {
    struct trace *trace = load_example();
    struct report_request request = {.trace = trace, .selection = &everything};
    char *tree = printed_report("calltree", &request, FORMAT_CSV);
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
    struct report_request by_device = {.trace = trace, .group_by = GROUP_BY_DEVICE};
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
    struct filter_predicate predicate = {.context = &hidden, .keeps_call = is_not_hidden};
    struct trace *trace = trace_filter(whole, &predicate, NULL, &(struct error){0});
    check_csv("gpu", (struct report_request){.trace = trace, .group_by = GROUP_BY_DEVICE},
              "0,GPU,2,2,35" S ",0,0,0" S ",65" S ",0" S ",20" S ",1,12" S "\n");
    trace_close(trace);
    trace_close(whole);
}

TEST(a_gap_is_put_down_to_the_thread_that_ends_it) {
    struct trace_writer *writer = new_rank();
    trace_writer_set_clock(writer, 1);
    trace_writer_call(writer, 0, 0, 15, "main");
    trace_writer_call(writer, 3, 0, 8, "prepare");
    trace_writer_call(writer, 3, 8, 10, "cudaLaunchKernel");
    kernel(writer, 1, 10, NONE);
    struct trace *trace = trace_writer_load(writer);
    check_csv("gpu-gaps", (struct report_request){.trace = trace, .group_by = GROUP_BY_DEVICE},
              "0,GPU,2,0" S ",10" S ",3,prepare,8" S ",\"80% prepare, 20% cudaLaunchKernel\"\n");
    trace_close(trace);
}

TEST(a_lost_stream_is_not_called_idle) {
    struct trace_writer *writer = new_rank();
    trace_writer_call(writer, 0, 0, 50, "main");
    kernel(writer, 1, 10, NONE);
    kernel(writer, 2, 10, NONE);
    const char *folder = trace_writer_finish(writer);
    check_equal(remove(path_in(folder, "run/2.evt")), 0);
    struct trace *trace = load_trace(folder, 1);
    struct report_request request = {.trace = trace, .selection = &everything};
    struct kept_table table = table_keep("gpu", &request);
    check(!table_cell(&table, 0, "idle_s")->absent && table_cell(&table, 1, "idle_s")->absent);
    kept_table_free(&table);
    table = table_keep("gpu-gaps", &request);
    check_equal(table.rows, 2);
    kept_table_free(&table);
    trace_close(trace);
}

static void define_stream(struct trace_writer *writer, uint64_t id, const char *name,
                          uint32_t group) {
    OTF2_GlobalDefWriter_WriteLocation(trace_writer_global_definitions(writer), id,
                                       trace_writer_string(writer, name),
                                       OTF2_LOCATION_TYPE_ACCELERATOR_STREAM, 0, group);
}

TEST(streams_are_ordered_by_device_and_number) {
    struct trace_writer *writer = trace_writer_new(1);
    OTF2_GlobalDefWriter *global = trace_writer_global_definitions(writer);
    OTF2_GlobalDefWriter_WriteSystemTreeNode(global, 1, trace_writer_string(writer, "3"),
                                             trace_writer_string(writer, "ROCm Device"), 0);
    for (uint32_t context = 1; context <= 2; context++) {
        OTF2_GlobalDefWriter_WriteLocationGroup(global, context, 0,
                                                OTF2_LOCATION_GROUP_TYPE_ACCELERATOR, 1, 0);
        define_stream(writer, 10 + context, "queue", context);
    }
    define_stream(writer, 13, "CUDA[10:7]", 0);
    define_stream(writer, 14, "CUDA[2:13]", 0);
    define_stream(writer, 15, "CUDA[2:7]", 0);
    OTF2_GlobalDefWriter_WriteRegion(global, 0, trace_writer_string(writer, "COMPUTE IDLE"), 0, 0,
                                     OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_CUDA, 0, 0, 0, 0);
    struct trace *trace = trace_writer_load(writer);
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
