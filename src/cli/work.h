/* What the program does with an open trace. */
#ifndef TVIEW_CLI_WORK_H
#define TVIEW_CLI_WORK_H

#include "base/process_group.h"
#include "cli/job.h"

/* Does the options' job. Returns the exit status, and prints its own errors. */
enum status run_on_traces(const struct options *options, bool unicode);
/* Like run_on_traces, but a process group builds the index file first, as for `tview index` and
 * tview-mpi. Only the leader prints. */
enum status run_with_process_group(const struct process_group *processes, struct options options,
                                   bool unicode);

void print_record_usage(FILE *out);
/* Prints --help or --version. */
enum status describe_program(const struct options *options);

#endif
