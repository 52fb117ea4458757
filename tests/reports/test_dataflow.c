/* The totals of data flow as an archive holds them, and their charts. */
#include "tests/support/check.h"
#include "tests/support/screen.h"
#include "tests/support/writers/trace_writer.h"

#include "analysis/report.h"
#include "base/text/text.h"

#include <string.h>

/* Version 1, which every later release must read like this. */
static const char *const first_rank[] = {"version 1",
                                         "function 0 fill",
                                         "function 1 left",
                                         "function 2 right",
                                         "object 0 heap 100 2 /a/grid.c:7",
                                         "object 1 heap 50 1 /b/grid.c:7",
                                         "object 2 heap 10 1 /b/halo.c:9",
                                         "write 0 0 100",
                                         "write 1 2 10",
                                         "read 0 1 0 100",
                                         "read 0 1 0 300 1",
                                         "read 0 2 0 60 1",
                                         "read 0 2 1 40",
                                         "read 1 0 2 10",
                                         "a row of a later release",
                                         NULL};
static const char *const second_rank[] = {"version 1",       "function 5 left",
                                          "function 9 fill", "object 3 heap 20 1 /a/grid.c:7",
                                          "read 9 5 3 20",   NULL};

static void write_rows(struct trace_writer *writer, uint32_t rank, const char *const *rows) {
    for (size_t i = 0; rows[i]; i++) {
        char name[40];
        snprintf(name, sizeof name, "TVIEW::DATAFLOW::%zu", i);
        uint32_t key = trace_writer_string(writer, name);
        OTF2_AttributeValue value = {.stringRef = trace_writer_string(writer, rows[i])};
        OTF2_GlobalDefWriter_WriteLocationGroupProperty(trace_writer_global_definitions(writer),
                                                        rank, key, OTF2_TYPE_STRING, value);
    }
    trace_writer_call(writer, rank, 0, 10, "fill");
    trace_writer_call(writer, rank, 10, 20, "left");
    trace_writer_call(writer, rank, 20, 30, "right");
}

static struct trace *load_rows(const char *const *first, const char *const *second) {
    struct trace_writer *writer = trace_writer_new(2);
    write_rows(writer, 0, first);
    write_rows(writer, 1, second);
    return trace_writer_load(writer);
}

/* The caller frees it. */
static char *printed(const struct report *report, struct report_request request,
                     enum table_format format) {
    struct selection whole = {.window = trace_range(request.trace)};
    request.selection = request.selection ? request.selection : &whole;
    assert_true(report_check(report, &request, &(struct error){0}));
    char *text = NULL;
    FILE *out = open_memstream(&text, &(size_t){0});
    report_print(report, &request, format, out);
    fclose(out);
    return text;
}

static void check_rows(const struct report *report, struct report_request request,
                       const char *rows) {
    char *text = printed(report, request, FORMAT_CSV);
    assert_string_equal(strchr(text, '\n') + 1, rows);
    free(text);
}

static void check_says(struct report_request request, enum table_format format, const char *part) {
    char *text = printed(&dataflow_report, request, format);
    check_contains(text, part);
    free(text);
}

TEST(ranks_are_merged_by_name_and_sites_stay_apart) {
    struct trace *trace = load_rows(first_rank, second_rank);
    check_rows(&dataflow_report, (struct report_request){.trace = trace},
               "fill,left,/a/grid.c:7,420,120\nfill,right,/a/grid.c:7,60,60\n"
               "fill,right,/b/grid.c:7,40,40\nleft,fill,halo.c:9,10,10\n");
    check_rows(&dataflow_report, (struct report_request){trace, .group_by = GROUP_BY_FUNCTION},
               "fill,10,100,10,520\nleft,420,10,420,10\nright,100,0,100,0\n");
    check_rows(&dataflow_report,
               (struct report_request){trace, .group_by = GROUP_BY_OBJECT, .threshold = "41"},
               "/a/grid.c:7,heap,3,120,480,100\n");
    struct selection second = {trace_range(trace), {1, {{1, 1, 1}}}};
    check_rows(&dataflow_report, (struct report_request){trace, &second, .group_by = GROUP_BY_RANK},
               "1,fill,left,/a/grid.c:7,20,20\n");
    check_rows(&producers_report, (struct report_request){trace, .subject = "left"},
               "left,producer,fill,/a/grid.c:7,420,120\nleft,consumer,fill,halo.c:9,10,10\n");
    trace_close(trace);
}

TEST(a_threshold_is_a_size_or_a_share) {
    struct trace *trace = load_rows(first_rank, second_rank);
    static const char two_rows[] = "fill,left,/a/grid.c:7,420,120\nfill,right,/a/grid.c:7,60,60\n";
    check_rows(&dataflow_report, (struct report_request){trace, .threshold = "60B"}, two_rows);
    check_rows(&dataflow_report, (struct report_request){trace, .threshold = "10%"}, two_rows);
    check_rows(&dataflow_report, (struct report_request){trace, .threshold = "1KiB"}, "");
    struct report_request request = {trace, .threshold = "much"};
    assert_false(report_check_options(&dataflow_report, &request, &(struct error){0}));
    request.threshold = "1%";
    assert_false(report_check_options(&profile_report, &request, &(struct error){0}));
    trace_close(trace);
}

TEST(what_one_offloaded_function_has_fetched_serves_the_other) {
    struct trace *trace = load_rows(first_rank, second_rank);
    check_rows(&offload_report, (struct report_request){trace, .subject = "right"},
               "right,100,0,100,100,0\n");
    check_rows(&offload_report, (struct report_request){trace, .subject = "left|right"},
               "left + right,160,10,170,520,10\n");
    check_rows(&offload_report, (struct report_request){trace, .subject = "fill"},
               "fill,10,160,170,10,520\n");
    trace_close(trace);
}

TEST(the_graph_goes_through_objects_unless_grouped_by_function) {
    struct trace *trace = load_rows(first_rank, second_rank);
    struct report_request request = {.trace = trace};
    check_says(request, FORMAT_DOT, "n3 [label=\"/a/grid.c:7\\n120 B\", shape=box");
    check_says(request, FORMAT_DOT, "n0 -> n3 [label=\" 480 B\", bytes=480,");
    check_says(request, FORMAT_DOT, "n3 -> n1 [label=\" 420 B\", bytes=420,");
    request.group_by = GROUP_BY_FUNCTION;
    check_says(request, FORMAT_DOT, "n0 -> n2 [label=\" 100 B\", bytes=100,");
    trace_close(trace);
}

TEST(totals_that_cannot_be_trusted_say_so) {
    static const struct {
        const char *rows[4];
        const char *words;
    } cases[] = {
        {{"version 2", "read 0 0 0 1"}, "A later version"},
        {{"function 0 fill"}, "damaged"},
        {{"version 1", "read 0 1 0 5"}, "damaged"},
        {{"version 1", "function 0 fill", "write 0 0 5"}, "damaged"},
        {{"version 1", "object 0 heap -1 1 x"}, "damaged"},
        {{"version 1", "remark stopped"}, "stopped before"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct trace *trace = load_rows(cases[i].rows, second_rank);
        check_says((struct report_request){.trace = trace}, FORMAT_TEXT, cases[i].words);
        check_rows(&dataflow_report, (struct report_request){.trace = trace},
                   "fill,left,grid.c:7,20,20\n");
        trace_close(trace);
    }
}

TEST(notes_tell_of_a_window_and_of_a_trace_without_data_flow) {
    struct trace *trace = load_rows(first_rank, second_rank);
    struct selection part = {.window = {0, 5}};
    check_says((struct report_request){trace, .selection = &part}, FORMAT_TEXT, "do not apply");
    trace_close(trace);
    trace = load_rows((const char *[]){NULL}, (const char *[]){NULL});
    check_says((struct report_request){.trace = trace}, FORMAT_TEXT, "holds no data flow");
    check_says((struct report_request){.trace = trace}, FORMAT_TEXT, "tview flags --dataflow");
    trace_close(trace);
}

TEST(enter_goes_from_the_heat_map_to_the_reader_and_from_the_list_to_the_partner) {
    struct screen *screen = screen_open("sample-traces/pipeline", 100, 40);
    screen_command(screen, "view dataflow");
    check_words(screen, "↓ to → blur gradient threshold count_edges");
    check_words(screen, "capture 8.94 MiB");
    screen_type(screen, "<Enter>");
    check_status(screen, "main › gradient");
    screen_command(screen, "view producers");
    check_words(screen, "gradient producer blur");
    check_shows(screen, "histogram");
    screen_command(screen, "threshold 1%%");
    check_lacks(screen, "histogram");
    screen_type(screen, "<Down><Enter>");
    check_status(screen, "main › threshold");
    screen_type(screen, "y");
    check_shows(screen, "--threshold");
    screen_close(screen);
}

TEST(a_small_map_turns_to_the_selected_flow) {
    struct screen *screen = screen_open("sample-traces/pipeline", 40, 24);
    screen_command(screen, "view dataflow");
    screen_command(screen, "pane full");
    check_shows(screen, "readers 1–2 of 4");
    screen_command(screen, "select 4");
    check_shows(screen, "readers 3–4 of 4");
    for (int rows = 20; rows >= 6; rows--)
        screen_resize(screen, 2 * rows, rows);
    screen_close(screen);
}

int main(void) {
    text_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ranks_are_merged_by_name_and_sites_stay_apart),
        cmocka_unit_test(a_threshold_is_a_size_or_a_share),
        cmocka_unit_test(what_one_offloaded_function_has_fetched_serves_the_other),
        cmocka_unit_test(the_graph_goes_through_objects_unless_grouped_by_function),
        cmocka_unit_test(totals_that_cannot_be_trusted_say_so),
        cmocka_unit_test(notes_tell_of_a_window_and_of_a_trace_without_data_flow),
        cmocka_unit_test(
            enter_goes_from_the_heat_map_to_the_reader_and_from_the_list_to_the_partner),
        cmocka_unit_test(a_small_map_turns_to_the_selected_flow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
