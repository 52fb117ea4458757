/* Runs a command so that it gets the signals that it would have got without tview, each once. */
#ifndef TVIEW_CLI_SUPERVISOR_H
#define TVIEW_CLI_SUPERVISOR_H

#include <stdbool.h>
#include <sys/types.h>

struct supervisor {
    pid_t command;
    pid_t witness; /* 0 without one. */
    int to_witness;
};

/* Like execvp. For a rank, it finds the program where its launcher would have. */
void execute(char **command, bool is_a_rank);

/* Returns 0 or an errno value. From here on, no signal but SIGKILL ends this process. */
int supervisor_start(struct supervisor *supervisor, char **command, bool is_a_rank);
/* Returns the command's status as waitpid gives it. Afterwards SIGINT ends this process again. The
 * other signals stay blocked, since a job's end must not end the conversion. */
int supervisor_wait(struct supervisor *supervisor);
/* Ends this process as one with that status did, or returns the status to exit with. */
int end_like(int status);

#endif
