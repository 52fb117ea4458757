/* `tview report scaling` and `--view scaling`: many traces, open one at a time. */
#ifndef TVIEW_CLI_STUDY_H
#define TVIEW_CLI_STUDY_H

#include "cli/job.h"

static inline bool options_ask_for_study(const struct options *options) {
    return options->report == &scaling_report || options->draws_study || options->weak;
}

/* Checks the options of a study, once the traces are known. A failure is wrong usage. */
bool study_check_options(struct options *options, struct error *error);

/* Returns the exit status, and prints its own errors. */
enum status run_study(const struct options *options, bool unicode);

#endif
