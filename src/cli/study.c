#include "cli/study.h"

#include "analysis/scaling/scaling.h"
#include "analysis/waits/reports/wait_rows.h"
#include "app/commands/arguments.h"
#include "app/commands/commands.h"
#include "base/text/text.h"
#include "base/text/units.h"
#include "cli/destination.h"
#include "cli/record.h"
#include "render/backends/ansi.h"
#include "render/charts/scaling_chart.h"

#include <malloc.h>
#include <string.h>

enum { CHART_COLUMNS = 96, CHART_ROWS = 24 };

struct planned_run {
    const char *path;
    char *archive; /* A snapshot, if the recording still goes on. */
    uint32_t ranks;
};

/* Never closed: see work.c. */
static struct trace *volatile largest_trace;

static bool suits_picture(const struct command *command) {
    return command->flags & SELECTS ||
           text_is_listed(command->name, "top title ascii theme colors");
}

bool study_check_options(struct options *options, struct error *error) {
    if (options->report != &scaling_report && !options->draws_study)
        return fail(error, "--weak is for `tview report scaling` and --view scaling");
    if (options->draws_study && options->use != FOR_PICTURE)
        return fail(error, "--view scaling is a picture of several runs, as in: tview --export png "
                           "--view scaling RUN...");
    array_each(option, &options->view_options)
        if (options->draws_study && !suits_picture(option->command))
            return fail(error,
                        "--view scaling takes --time, --ranks, the filters and --top, but "
                        "not --%s",
                        option->command->name);
    const char *by = options_value(options, "by");
    if (options->table_format == FORMAT_DOT && by && is_word(by, group_by_names[GROUP_BY_METRIC]))
        return fail(error, "the POP factors are no graph; leave out --by metric or --format dot");
    options->report = &scaling_report;
    return options->traces.count > 1 ||
           fail(error,
                "scaling needs runs at three or more process counts, but only '%s' was named",
                options->traces.items[0]);
}

static int compare_smallest_first(const void *left, const void *right) {
    const struct planned_run *a = left;
    const struct planned_run *b = right;
    return a->ranks != b->ranks ? COMPARE(a->ranks, b->ranks) : strcmp(a->path, b->path);
}

static bool count_ranks(struct planned_run *run, const char *output, struct error *error) {
    run->archive = finish_recording(run->path, error);
    struct archive *archive = run->archive ? archive_open(run->archive, error) : NULL;
    if (!archive)
        return false;
    run->ranks = (uint32_t)archive_definitions(archive)->ranks.count;
    bool is_spared = !output || destination_spares(output, archive, run->path, error);
    archive_close(archive);
    return is_spared &&
           (run->ranks > 0 || fail(error, "%s: the trace has no processes", run->path));
}

/* The definitions alone say which run is the largest, and only that one needs its waits. */
static struct study *plan_study(const struct options *options, struct planned_run *runs,
                                struct error *error) {
    size_t count = options->traces.count;
    for (size_t i = 0; i < count; i++) {
        runs[i] = (struct planned_run){.path = options->traces.items[i]};
        if (!count_ranks(&runs[i], options->output, error))
            return NULL;
    }
    qsort(runs, count, sizeof *runs, compare_smallest_first);
    if (runs[0].ranks == runs[count - 1].ranks) {
        fail(error,
             "all %zu runs have %s, but scaling needs different process counts; for two runs of "
             "one size, see `tview report compare`",
             count, format_counted(runs[0].ranks, "rank").text);
        return NULL;
    }
    uint32_t *ranks = memory_new(count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = runs[i].ranks;
    struct study *study = study_new(ranks, count, options->weak);
    free(ranks);
    return study;
}

static bool add_run(struct job *job, struct study *study, bool unicode) {
    if (!job_start(job, unicode) || !job_load(job))
        return false;
    struct report_request request = job_request(job);
    request.study = study;
    return (study_add_run(study, &request, job->path, &job->error) &&
            trace_check(job->trace, &job->error)) ||
           job_fail(job);
}

static void print_chart(const struct study *study, FILE *out) {
    const struct look look = {.depth = COLOURS_NONE, .ascii = true};
    struct display display = {0};

    display_start(&display, terminal_surface(CHART_COLUMNS, CHART_ROWS, look));
    draw_scaling_times(&display, study, 0);
    display_write_text(&display, look, false, out);
    display_free(&display);
}

static void print_report(const struct job *job, const struct study *study, FILE *out) {
    struct report_request request = job_request(job);
    request.study = study;
    bool wants_factors = request.group_by == GROUP_BY_METRIC;
    if (job->options->table_format == FORMAT_TEXT && !wants_factors) {
        print_scaling_text(&request, out);
        print_chart(study, out);
        return;
    }
    report_print(&scaling_report, &request, job->options->table_format, out);
    if (wants_factors)
        return;
    buffer notes = {0};
    note_wait_gaps(&request, &notes);
    say_lack_of_fit(study, &notes);
    complain(buffer_text(&notes));
    array_free(&notes);
}

static void write_result(struct job *job, const struct study *study) {
    complain(buffer_text(&study->warnings));
    char *name = string_format("%s-scaling", job->trace->definitions->name);
    char *path = destination_path(job->options, name);
    const struct options *options = job->options;
    struct output output;
    if (job_check_output(job, path) && job_open_output(job, &output, path)) {
        if (!options->draws_study)
            print_report(job, study, output.stream);
        bool written =
            !options->draws_study || app_export_study(job->app, study, options->export_format,
                                                      options->size, output.stream, &job->error);
        job_finish_output(job, &output, path, written);
    }
    free(path);
    free(name);
}

enum status run_study(const struct options *options, bool unicode) {
    struct error error;
    struct planned_run *runs = memory_new(options->traces.count, sizeof *runs);
    struct study *study = plan_study(options, runs, &error);
    enum status status = study ? STATUS_DONE : STATUS_FAILED;
    bool goes_on = study != NULL;
    complain(study ? "" : error.message);
    for (size_t i = 0; goes_on && i < options->traces.count; i++) {
        struct job job = {0};
        bool is_last = i + 1 == options->traces.count;
        goes_on = job_open_archive(&job, options, runs[i].path, runs[i].archive) &&
                  add_run(&job, study, unicode);
        if (goes_on && is_last)
            write_result(&job, study);
        status = job.status == STATUS_DONE ? status : job.status;
        if (job.app)
            app_free(job.app);
        if (job.trace)
            job_finish_keeping(&job, !goes_on);
        if (goes_on && is_last) {
            largest_trace = job.trace;
        } else if (job.trace) {
            trace_close(job.trace);
            malloc_trim(0); /* Or the next run's memory would come on top of it. */
        }
    }
    if (study)
        study_free(study);
    for (size_t i = 0; i < options->traces.count; i++)
        free(runs[i].archive);
    free(runs);
    return status;
}
