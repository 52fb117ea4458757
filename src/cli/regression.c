#include "cli/regression.h"

#include "analysis/compare/compare.h"
#include "app/commands/commands.h"
#include "base/text/units.h"
#include "filters/quantity.h"

#include <string.h>

/* So that rounding does not fail a run that is exactly at the limit. */
static const double tolerance = 1e-12;

/* A window that ends at a fixed time is as long in a slow run as in a fast one. */
static bool ends_with_the_run(const char *window) {
    const char *end = strrchr(window, ':');
    if (!end)
        return true;
    end += 1 + strspn(end + 1, " \t");
    return !*end || strchr(end, '%') || strcasestr(end, "init") || strcasestr(end, "finalize");
}

bool regression_read_limit(const char *text, struct options *options, struct error *error) {
    if (!text)
        return true;
    if (!options->report || !options->report->compares)
        return fail(error, "--fail-if-slower is for `tview report compare A B`");
    const char *unit = quantity_read(text, &(struct quantity){0});
    if (!unit || strcmp(unit, "%") != 0)
        return fail(error, "--fail-if-slower: '%s' is not a percentage; write one like 5%%", text);
    array_each(option, &options->view_options)
        if (strcmp(option->command->name, "time") == 0 && !ends_with_the_run(option->value))
            return fail(error,
                        "--fail-if-slower compares the windows' lengths, but %s ends at a fixed "
                        "time; try --time init:finalize",
                        option->value);
    options->has_time_limit = true;
    options->slower_percent = strtod(text, NULL);
    return true;
}

static enum status judge(const struct job *job, const struct runs *runs, buffer *why) {
    const char *shortfall = run_shortfall(runs, RUN_B);
    if (shortfall) {
        buffer_format(why, "%s %s, so it cannot pass", job->second->path, shortfall);
        return STATUS_SLOWER;
    }
    shortfall = run_shortfall(runs, RUN_A);
    const double *seconds = runs->seconds;
    if (shortfall || seconds[RUN_A] == 0) {
        buffer_format(why, "%s %s, so it is no baseline", job->path,
                      shortfall ? shortfall : "takes no time");
        return STATUS_FAILED;
    }
    double percent = 100 * (seconds[RUN_B] / seconds[RUN_A] - 1);
    if (percent <= job->options->slower_percent + 100 * tolerance)
        return STATUS_DONE;
    buffer_format(why, "%s takes %.2f%% longer than %s (%s against %s); the limit is %g%%",
                  job->second->path, percent, job->path, format_duration(seconds[RUN_B]).text,
                  format_duration(seconds[RUN_A]).text, job->options->slower_percent);
    return STATUS_SLOWER;
}

void regression_judge(struct job *job, const struct report_request *request) {
    if (!job->options->has_time_limit || job->status == STATUS_FAILED)
        return;
    struct runs runs = runs_of(request);
    buffer why = {0};
    enum status status = judge(job, &runs, &why);
    complain(buffer_text(&why));
    array_free(&why);
    if (job->status == STATUS_DONE)
        job->status = status;
}
