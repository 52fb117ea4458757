#include "cli/work.h"

#include "analysis/compare/compare.h"
#include "analysis/waits/reports/wait_rows.h"
#include "app/commands/commands.h"
#include "cli/destination.h"
#include "cli/regression.h"
#include "export/cut/cut.h"
#include "tui/terminal.h"
#include "tui/tui.h"

#include <stdlib.h>

/* The viewer waits this long before it starts, so that a small trace appears complete, and its
 * errors are printed without opening the screen. */
enum { QUICK_LOAD_MS = 150 };

static void print_summary(const struct app *app, FILE *out) {
    const struct report *const parts[] = {&info_report, &profile_report};
    struct report_request asked = app_request(app);
    struct report_request request = {.trace = asked.trace, .selection = asked.selection};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        fputc('\n', out);
        report_print(parts[i], &request, FORMAT_TEXT, out);
    }
}

static void print_comparison(const struct app *app, FILE *out) {
    struct report_request request = app_comparison(app);
    fputc('\n', out);
    report_print(&compare_report, &request, FORMAT_TEXT, out);
}

static void export(struct job *job) {
    const struct options *options = job->options;
    char *name = string_format("%s%s%s", job->trace->definitions->name, job->second ? "-vs-" : "",
                               job->second ? job->second->trace->definitions->name : "");
    char *path = destination_path(options, name);
    struct output output;
    if (job_check_output(job, path) && job_load(job) && job_open_output(job, &output, path)) {
        bool written =
            app_export(job->app, options->export_format, options->size, output.stream, &job->error);
        if (written && options->use == FOR_VIEWER)
            (job->second ? print_comparison : print_summary)(job->app, output.stream);
        job_finish_output(job, &output, path, written);
    }
    free(path);
    free(name);
}

static void browse(struct job *job) {
    struct trace *trace = job->trace;
    /* Two runs cannot be aligned before both are loaded. */
    if (job->second && !job_load(job))
        return;
    if (trace_wait(trace, QUICK_LOAD_MS) && !trace_check(trace, &job->error)) {
        job_fail_to_load(job);
        return;
    }
    bool success = app_catch_up(job->app, &job->error) && tui_run(job->app, trace, &job->error);
    complain(job->second ? "" : app_warnings(job->app));
    if (!success)
        job_fail(job);
    else if (!job->second && trace_is_loaded(trace))
        job_warn_of_damage(job);
}

static void report(struct job *job) {
    const struct options *options = job->options;
    struct output output;
    const char *path = options->output ? options->output : "-";
    if (!job_check_output(job, path) || !job_load(job) || !job_open_output(job, &output, path))
        return;
    struct report_request request = job_request(job);
    if (job->second) {
        struct report_request other = app_request(job->second->app);
        request.other = (struct counterpart){.trace = other.trace, .selection = other.selection};
    }
    report_print(options->report, &request, options->table_format, output.stream);
    job_finish_output(job, &output, path, true);
    buffer notes = {0};
    if (options->table_format != FORMAT_TEXT && options->report->finds_waits)
        note_wait_gaps(&request, &notes);
    if (options->table_format != FORMAT_TEXT && request.group_by == GROUP_BY_PATTERN)
        note_compared_wait_gaps(&request, &notes);
    if (options->table_format != FORMAT_TEXT && options->report->add_warnings)
        options->report->add_warnings(&request, &notes);
    complain(buffer_text(&notes));
    array_free(&notes);
    regression_judge(job, &request);
}

static void cut(struct job *job) {
    const char *folder = job->options->output;
    if (!cut_check_folder(folder, &job->error)) {
        job_fail(job);
        return;
    }
    if (!job_load(job))
        return;
    struct report_request request = app_request(job->app);
    if (!export_cut(request.trace, request.selection, folder, NULL, &job->error))
        job_fail(job);
    else
        complain(job->error.message);
}

static enum status run_job(struct job *job, bool unicode) {
    enum use_bit use = job->options->use;
    if (job_start(job, unicode)) {
        if (use == FOR_REPORT)
            report(job);
        else if (use == FOR_INDEX)
            job_load(job);
        else if (use == FOR_CUT)
            cut(job);
        else if (use == FOR_VIEWER && terminal_is_usable())
            browse(job);
        else
            export(job);
    }
    app_free(job->app);
    if (job->second)
        app_free(job->second->app);
    return job->status;
}

/* Never closed: with thousands of lanes, that takes several times as long as just exiting. */
static struct trace *volatile opened[2];

enum status run_on_traces(const struct options *options, bool unicode) {
    struct job jobs[2] = {0};
    size_t count = 0;
    while (count < options->traces.count && job_open(&jobs[count], options, count)) {
        opened[count] = jobs[count].trace;
        count++;
    }
    jobs[0].second = count > 1 ? &jobs[1] : NULL;
    bool are_open = count > 0 && count == options->traces.count;
    enum status status = are_open ? run_job(jobs, unicode) : STATUS_FAILED;
    /* Whoever quits the viewer wants the prompt back at once. */
    bool was_viewer = options->use == FOR_VIEWER && terminal_is_usable();
    while (count > 0) {
        job_finish_keeping(&jobs[--count], was_viewer);
        trace_stop(jobs[count].trace);
    }
    return status;
}
