/* A recorder knows how its own command has ended, also where that could not say so itself. */
#ifndef TVIEW_CONVERT_RECORDING_LAST_WORD_H
#define TVIEW_CONVERT_RECORDING_LAST_WORD_H

#include <sys/types.h>

/* Completes and seals the logs of a child that has been waited for. `status` is waitpid's. */
void note_end_of_command(const char *logs, pid_t child, int status);

#endif
