#include "cli/job.h"

#include "analysis/waits/diagnosis.h"
#include "app/commands/commands.h"
#include "base/text/text.h"
#include "cli/destination.h"
#include "cli/record.h"
#include "load/damage.h"
#include "tui/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROGRESS_INTERVAL_MS = 250 };

/* A line that begins with a blank continues the one before, and gets no prefix. */
static void print_lines(const char *path, const char *lines) {
    while (*lines) {
        char *line = string_part(lines, strcspn(lines, "\n"));
        if (*line != ' ') {
            fputs("tview: ", stderr);
            text_print(stderr, path);
            fputs(*path ? ": " : "", stderr);
        }
        text_print(stderr, line);
        fputc('\n', stderr);
        lines += strlen(line) + (lines[strlen(line)] != '\0');
        free(line);
    }
}

void complain(const char *message) {
    print_lines("", message);
}

void complain_that(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *message = string_vformat(format, arguments);
    va_end(arguments);
    complain(message);
    free(message);
}

static bool fail_with(struct job *job, enum status status) {
    complain(job->error.message);
    job->status = status;
    return false;
}

/* Where there are several traces, each line names the job's. */
static void complain_about(const struct job *job, const char *lines) {
    print_lines(job->options->traces.count > 1 ? job->path : "", lines);
}

bool job_open_archive(struct job *job, const struct options *options, const char *path,
                      const char *archive) {
    job->options = options;
    job->path = path;
    struct trace_options loading = options->loading;
    loading.folder = strcmp(path, archive) != 0 ? path : NULL; /* A snapshot's has no real name. */
    job->trace = trace_open_with(archive, loading, &job->error);
    return job->trace || job_fail(job);
}

bool job_open(struct job *job, const struct options *options, size_t number) {
    const char *path = options->traces.items[number];
    char *archive = finish_recording(path, &job->error);
    bool success = archive ? job_open_archive(job, options, path, archive) : job_fail(job);
    free(archive);
    return success;
}

bool job_fail(struct job *job) {
    return fail_with(job, STATUS_FAILED);
}

/* A trace without any events counts as damaged if files are missing. */
bool job_fail_to_load(struct job *job) {
    bool is_damage = job->options->strict && damage_count(job->trace) > 0;
    return fail_with(job, is_damage ? STATUS_DAMAGE : STATUS_FAILED);
}

void job_warn_of_damage(struct job *job) {
    buffer lines = {0};
    damage_describe(job->trace, &lines);
    complain_about(job, buffer_text(&lines));
    if (lines.count > 0 && job->options->strict)
        job->status = STATUS_DAMAGE;
    buffer_clear(&lines);
    unended_states_describe(job->trace, &lines);
    unknown_code_describe(job->trace, &lines);
    clocks_describe(&job->trace->clocks, job->trace->definitions, &lines);
    complain_about(job, buffer_text(&lines));
    array_free(&lines);
}

static bool check_rows(struct job *job) {
    const struct report *report = job->options->report;
    struct report_request request = app_request(job->app);
    struct error *error = &job->error;
    if (!(report ? report_check_options(report, &request, error)
                 : app_check_chart(job->app, error)))
        return fail_with(job, STATUS_USAGE);
    return (report ? report_check(report, &request, error) : app_check_subject(job->app, error)) ||
           job_fail(job);
}

static void make_app(struct job *job, bool unicode) {
    const struct options *options = job->options;
    job->app = app_new(
        job->trace, job->path,
        (struct look){.theme = THEME_AUTO, .depth = terminal_colour_depth(), .ascii = !unicode});
    if (options->loading.clock_mode == CLOCKS_RAW)
        app_ask_for_raw_clocks(job->app);
}

/* A picture's two runs are one view. A report applies the options to each by itself. */
static bool is_one_view(const struct job *job) {
    return job->second && options_draw(job->options);
}

static bool take_status(struct job *job, bool second_succeeded) {
    job->status = job->second->status == STATUS_DONE ? job->status : job->second->status;
    return second_succeeded;
}

static bool apply_options(struct job *job) {
    array_each(option, &job->options->view_options) {
        if (app_run_option(job->app, option->command->name, option->value, &job->error))
            continue;
        complain_about(job, job->error.message);
        job->status = option->command->flags & SHAPES_ROWS ? STATUS_USAGE : STATUS_FAILED;
        if (strcmp(option->command->name, "sort") == 0)
            complain("--sort orders the lanes; for a chart's rows, use --order");
        return false;
    }
    return true;
}

bool job_start(struct job *job, bool unicode) {
    make_app(job, unicode);
    if (job->second)
        make_app(job->second, unicode);
    /* Only pictures read the config: what a script computes must not depend on who runs it. */
    if (options_draw(job->options))
        app_read_config(job->app, job->second ? job->second->app : NULL);
    if (job->options->use == FOR_VIEWER && terminal_is_usable())
        app_resize(job->app, terminal_size());
    return apply_options(job) && check_rows(job) &&
           (!job->second || is_one_view(job) || take_status(job, apply_options(job->second)));
}

static void show_progress(void *context, const char *doing, double fraction) {
    (void)context;
    enum { WIDEST_PROGRESS = 20 };
    char *text = doing ? string_format("%s %2d%%", doing, (int)(99 * fraction)) : string_copy("");
    fprintf(stderr, "\r%-*s%s", WIDEST_PROGRESS, text, doing ? "" : "\r");
    free(text);
}

static void wait_for_events(struct trace *trace) {
    bool showed_progress = false;
    while (!trace_wait(trace, isatty(STDERR_FILENO) ? PROGRESS_INTERVAL_MS : -1)) {
        show_progress(NULL, "loading", trace_progress(trace));
        showed_progress = true;
    }
    if (showed_progress)
        show_progress(NULL, NULL, 1);
}

static bool load_events(struct job *job) {
    wait_for_events(job->trace);
    if (isatty(STDERR_FILENO))
        diagnosis_show_progress(diagnosis_of(job->trace),
                                (struct progress_display){show_progress, NULL});
    /* The health report is of most use when nothing else can be shown. */
    if (!trace_check(job->trace, &job->error) && job->options->report != &health_report)
        return job_fail_to_load(job);
    job_warn_of_damage(job);
    return true;
}

static bool catch_up(struct job *job) {
    bool success = app_catch_up(job->app, &job->error);
    buffer lines = {0};
    buffer_format(&lines, "%s%s", app_warnings(job->app), success ? "" : job->error.message);
    if (is_one_view(job))
        complain(buffer_text(&lines));
    else
        complain_about(job, buffer_text(&lines));
    array_free(&lines);
    job->status = success ? job->status : STATUS_FAILED;
    return success;
}

bool job_load(struct job *job) {
    if (!load_events(job) || (job->second && !take_status(job, load_events(job->second))))
        return false;
    return catch_up(job) &&
           (!job->second || is_one_view(job) || take_status(job, catch_up(job->second)));
}

struct report_request job_request(const struct job *job) {
    struct report_request request = app_request(job->app);
    request.keeps_window = options_value(job->options, "time") != NULL;
    return request;
}

void job_finish_keeping(struct job *job, bool cancels) {
    if (!trace_finish_keeping(job->trace, cancels, &job->error))
        complain_about(job, job->error.message);
}

bool job_check_output(struct job *job, const char *path) {
    const struct job *second = job->second;
    struct error *error = &job->error;
    return (destination_spares(path, job->trace->archive, job->path, error) &&
            (!second || destination_spares(path, second->trace->archive, second->path, error)) &&
            destination_check(job->options, path, error)) ||
           job_fail(job);
}

/* Before writing to a pipe, this finishes the index file: a reader such as `head` may end tview by
 * SIGPIPE. */
bool job_open_output(struct job *job, struct output *output, const char *path) {
    if (job->options->export_format == EXPORT_PNG && strcmp(path, "-") == 0 &&
        isatty(STDOUT_FILENO)) {
        fail(&job->error, "a PNG file would garble the terminal; try --export sixel or kitty");
        return job_fail(job);
    }
    struct readers readers = export_readers(job->trace, job->options->export_format, path);
    if (!output_open_for(output, path, readers, &job->error))
        return job_fail(job);
    struct stat status;
    if (fstat(fileno(output->stream), &status) == 0 && S_ISFIFO(status.st_mode))
        for (struct job *run = job; run; run = run->second)
            job_finish_keeping(run, false);
    return true;
}

static bool is_unchanged(const struct job *job, struct error *error) {
    return !job || !index_is_stale(job->trace->index) || trace_check(job->trace, error);
}

bool job_finish_output(struct job *job, struct output *output, const char *path, bool written) {
    if (!written || !is_unchanged(job, &job->error) || !is_unchanged(job->second, &job->error)) {
        output_abandon(output);
        return job_fail(job);
    }
    if (!output_finish(output, &job->error))
        return job_fail(job);
    if (!job->options->output && strcmp(path, "-") != 0)
        complain_that("wrote %s", path);
    return true;
}
