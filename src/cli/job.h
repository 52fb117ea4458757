/* The steps from an open trace to a loaded, filtered one, with their messages and exit statuses. */
#ifndef TVIEW_CLI_JOB_H
#define TVIEW_CLI_JOB_H

#include "base/files/output.h"
#include "cli/options.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_DAMAGE, STATUS_SLOWER };

struct job {
    const struct options *options;
    const char *path;
    struct trace *trace;
    struct job *second; /* Run B's job, or NULL. The job functions act on both. */
    struct app *app;
    enum status status; /* The exit status so far. */
    struct error error;
};

/* Each of these returns false, having said why and set the status, if the program cannot go on. */

/* Begins to load one of the options' traces, for a zeroed job. */
bool job_open(struct job *job, const struct options *options, size_t number);
/* Like job_open, with the archive that finish_recording has returned for the path. */
bool job_open_archive(struct job *job, const struct options *options, const char *path,
                      const char *archive);
/* Applies the options as far as that is possible without the events, so that a mistake is reported
 * before a long load. Free the apps whatever the result. */
bool job_start(struct job *job, bool unicode);
/* Waits for the events, warns of damage, and applies the rest. */
bool job_load(struct job *job);
/* What the options ask of a report. It is valid while the app is. */
struct report_request job_request(const struct job *job);

/* Whether the output may go to this path. It needs no events, and so comes before a long load. */
bool job_check_output(struct job *job, const char *path);
/* Opens a path that has passed job_check_output. See output_open. */
bool job_open_output(struct job *job, struct output *output, const char *path);
/* Keeps the output only if it was `written`, and the trace did not change meanwhile. If tview
 * chose the file's name, it says so. */
bool job_finish_output(struct job *job, struct output *output, const char *path, bool written);
/* These two print the job's error, and set its status. */
bool job_fail(struct job *job);
bool job_fail_to_load(struct job *job);

/* Calls trace_finish_keeping, and prints a note if that fails. */
void job_finish_keeping(struct job *job, bool cancels);

/* Warns of damage, and of clocks that disagree, which --strict does not count as damage. */
void job_warn_of_damage(struct job *job);

/* Prints each line of a message to standard error, after the program's name. */
void complain(const char *message);
void complain_that(const char *format, ...) PRINTF_LIKE(1);

#endif
