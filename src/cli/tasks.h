/* What the program does with an open trace. Each returns the exit status, and prints its own
 * errors. */
#ifndef TVIEW_CLI_TASKS_H
#define TVIEW_CLI_TASKS_H

#include "cli/options.h"

enum status { STATUS_DONE, STATUS_FAILED, STATUS_USAGE, STATUS_DAMAGE };

enum status task_browse(const struct options *options, struct trace *trace, bool unicode);
enum status task_export(const struct options *options, struct trace *trace, bool unicode);
enum status task_report(const struct options *options, struct trace *trace);

/* Prints each line of a message to standard error, after the program's name. */
void complain(const char *message);

#endif
