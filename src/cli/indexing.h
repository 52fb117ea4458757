/* `tview index`, and what tview-mpi does: a process group builds the index file, and its leader
 * goes on. */
#ifndef TVIEW_CLI_INDEXING_H
#define TVIEW_CLI_INDEXING_H

#include "base/process_group.h"
#include "cli/job.h"

/* Returns the exit status. Only the leader prints. */
enum status run_with_process_group(const struct process_group *processes, struct options options,
                                   bool unicode);

#endif
