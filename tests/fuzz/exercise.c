#include "tests/fuzz/exercise.h"

#include "base/text/text.h"
#include "export/cut/cut.h"
#include "load/damage.h"
#include "render/backends/ansi.h"
#include "render/charts/chart.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

enum { COLUMNS = 100, ROWS = 30, MOST_KEYS = 24 };

struct trace *open_for_fuzzing(const char *path, struct trace_options options) {
    struct error error = {0};
    struct trace *trace = trace_open_with(path, options, &error);
    if (trace) {
        trace_wait(trace, -1);
        if (trace_check(trace, &error))
            return trace;
        struct report_request request = {
            .trace = trace, .selection = &(struct selection){.window = trace_range(trace)}};
        exercise_report(&health_report, request, FORMAT_TEXT);
        trace_close(trace);
    }
    require(*error.message, "a refusal needs a message");
    return NULL;
}

struct trace *fixed_trace(bool has_gpu) {
    static struct trace *traces[2];
    if (!traces[has_gpu]) {
        char *path =
            repository_path(has_gpu ? "sample-traces/gpu-jacobi" : "tests/traces/task-tiles");
        traces[has_gpu] = open_for_fuzzing(path, (struct trace_options){.threads = 1});
        require(traces[has_gpu], path);
        free(path);
    }
    return traces[has_gpu];
}

struct capture {
    FILE *stream;
    char *text;
    size_t size;
};

static void begin_capture(struct capture *capture) {
    capture->stream = open_memstream(&capture->text, &capture->size);
    require(capture->stream, "");
}

static void require_printable(const char *text, size_t size) {
    require(strlen(text) == size, text);
    for (const char *rest = text; *rest;) {
        const char *start = rest;
        if (*rest == '\n' || (*rest >= ' ' && *rest <= '~'))
            rest++;
        else if (text_take_printable(&rest) == TEXT_REPLACEMENT)
            require(strncmp(start, "\xef\xbf\xbd", 3) == 0, start);
    }
}

static void end_capture(struct capture *capture, bool is_text) {
    fclose(capture->stream);
    if (is_text)
        require_printable(capture->text, capture->size);
    free(capture->text);
}

void exercise_report(const struct report *report, struct report_request request,
                     enum table_format format) {
    struct error error;
    if (report->compares)
        request.other = (struct counterpart){request.trace, request.selection, false};
    if (!report_check(report, &request, &error))
        return;
    struct capture capture;
    begin_capture(&capture);
    report_print(report, &request,
                 report_check_format(report, format, &error) ? format : FORMAT_TEXT,
                 capture.stream);
    end_capture(&capture, true);
}

/* GROUP_BY_NONE, or one that the report offers. */
static enum group_by choose_group_by(const struct report *report, unsigned choice) {
    unsigned offered = report->groupings | GROUP_BY_BIT(GROUP_BY_NONE);
    for (choice %= (unsigned)__builtin_popcount(offered); choice > 0; choice--)
        offered &= offered - 1;
    return (enum group_by)__builtin_ctz(offered);
}

static void exercise_reports(const struct app *app, struct plan *plan) {
    unsigned group_by = plan_choose(plan, 256);
    enum table_format format = (enum table_format)plan_choose(plan, TABLE_FORMATS);
    struct report_request request = app_request(app);
    request.top = plan_wants(plan, 4) ? 3 : 0;
    for (size_t i = 0; i < report_count; i++) {
        request.group_by = choose_group_by(reports[i], group_by);
        if (reports[i] != &scaling_report)
            exercise_report(reports[i], request, format);
    }
}

void exercise_key(struct app *app, uint8_t key) {
    static const char *const names[] = {"Left", "Right",  "Up",   "Down",  "Enter",    "Escape",
                                        "Tab",  "Space",  "Home", "End",   "PageDown", "Backspace",
                                        "F1",   "Delete", "F2",   "Ctrl-W"};
    struct input input = {.kind = INPUT_KEY, .key = {(char)key}};
    if (key >= 0xc0) {
        input.kind = (enum input_kind)(INPUT_PRESS + key % INPUT_GRAB);
        input.column = key * 37 % COLUMNS;
        input.row = key * 11 % ROWS;
    } else if (key > '~' || key <= ' ') {
        const char *name = key == ' '    ? "Space"
                           : key == '\n' ? "Enter"
                                         : names[key % COUNT_OF(names)];
        snprintf(input.key, sizeof input.key, "%s", name);
    }
    app_handle(app, &input, NULL);
    struct terminal_request request = app_take_request(app);
    terminal_request_free(&request);
    struct grid grid = {0};
    buffer text = {0};
    require(app_frame(app, NULL, &grid), "");
    grid_print(&grid, false, &text);
    require_printable(buffer_text(&text), text.count);
    array_free(&text);
    grid_free(&grid);
}

static void choose_selection(struct app *app, struct plan *plan) {
    static const char *const options[][2] = {{"time", "20%:70%"},
                                             {"time", "init:finalize"},
                                             {"time", "50%:51%"},
                                             {"ranks", "1-"},
                                             {"hide", "MPI_*"},
                                             {"only", "*a*"},
                                             {"where", "duration>1us"},
                                             {"where", "depth>1"},
                                             {"messages", "bytes>8"},
                                             {"expand", "0"},
                                             {"critical-path", "on"},
                                             {"waits", "on"},
                                             {"lines", "on"},
                                             {"fit", "on"},
                                             {"fold", "0"},
                                             {"search", "a"},
                                             {"inspect", "on"}};
    for (int turn = 0; turn < 3; turn++) {
        const char *const *option = options[plan_choose(plan, COUNT_OF(options))];
        if (plan_wants(plan, 2))
            app_run_option(app, option[0], option[1], &(struct error){0});
    }
}

static void open_chart(struct app *app, struct plan *plan) {
    static const char *const options[][2] = {{"table", "on"},  {"pane", "beside"},
                                             {"pane", "full"}, {"top", "2"},
                                             {"bins", "3"},    {"order", "rank"}};
    const struct chart_type *type = &chart_types[plan_choose(plan, chart_type_count)];
    const char *const *option = options[plan_choose(plan, COUNT_OF(options))];
    struct error error;
    app_run_option(app, "view", type->name, &error);
    app_run_option(app, "by", group_by_names[choose_group_by(type->report, plan_choose(plan, 256))],
                   &error);
    if (plan_wants(plan, 2))
        app_run_option(app, option[0], option[1], &error);
    if (!app_check_chart(app, &error) || !app_check_subject(app, &error))
        app_run_option(app, "view", "timeline", &error);
}

static void exercise_viewer(struct app *app, struct plan *plan) {
    app_resize(app, (struct screen_size){.columns = COLUMNS, .rows = ROWS});
    if (plan_wants(plan, 2))
        open_chart(app, plan);
    exercise_key(app, 'l');
    for (unsigned keys = plan_wants(plan, 3) ? MOST_KEYS : 0; keys > 0; keys--)
        exercise_key(app, (uint8_t)plan_choose(plan, 0xd0));
}

static void exercise_export(struct app *app, struct plan *plan) {
    static const enum export_format formats[] = {EXPORT_PNG, EXPORT_SVG, EXPORT_PERFETTO};
    unsigned choice = plan_choose(plan, 4 * COUNT_OF(formats));
    if (choice == 0 || choice > COUNT_OF(formats))
        return;
    enum export_format format = formats[choice - 1];
    struct export_size size = {320, 200};
    struct capture capture;
    begin_capture(&capture);
    app_export(app, format, size, capture.stream, &(struct error){0});
    end_capture(&capture, format != EXPORT_PNG);
}

static void exercise_cut(const struct app *app) {
    struct report_request request = app_request(app);
    struct error error;
    if (!export_cut(request.trace, request.selection, "part", NULL, &error))
        return;
    struct trace *part = trace_open("part", 1, &error);
    require(part, error.message);
    trace_wait(part, -1);
    trace_close(part);
}

void exercise(struct trace *trace, struct plan *plan) {
    buffer lines = {0};
    damage_describe(trace, &lines);
    clocks_describe(&trace->clocks, trace->definitions, &lines);
    array_free(&lines);
    struct app *app = app_new(trace, "trace", (struct look){.depth = COLOURS_TRUE});
    app_catch_up(app, &(struct error){0});
    choose_selection(app, plan);
    exercise_reports(app, plan);
    if (plan_wants(plan, 8))
        exercise_cut(app);
    exercise_viewer(app, plan);
    exercise_export(app, plan);
    app_free(app);
}
