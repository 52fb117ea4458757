/* The `tview record` processes of one recording. There is one, or one for each rank if a launcher
 * has started them. They meet in the recording's folder, and need nothing else in common. */
#ifndef TVIEW_CONVERT_RECORDING_RECORDERS_H
#define TVIEW_CONVERT_RECORDING_RECORDERS_H

#include "base/error.h"
#include "convert/recording/liveness.h"
#include "record/launchers.h"

/* All that tview keeps in RUN besides the archive, and the only folder that it removes there. */
#define LOGS_FOLDER "tview-logs"
/* Among the logs, if RUN did not exist before. */
#define MADE_FOLDER_FILE ".made-folder"

struct recorder {
    char *logs;
    char name[16];
    int file;
    bool is_first;
};

enum joining { JOINED, FOLDER_IS_TAKEN, CANNOT_JOIN };

/* Makes the logs' folder, unless another rank of the same job has. RUN must otherwise be new or
 * empty. A recorder that is alone has a size of 1. */
enum joining recorder_join(struct recorder *recorder, const char *folder,
                           const struct launched_rank *own, struct error *error);
/* The command may start more recorded processes, even if its recorder is killed. */
void recorder_note_command(const struct recorder *recorder, pid_t command);
/* Completes and seals the logs of a child that has been waited for. `status` is waitpid's. */
void note_end_of_command(const char *logs, pid_t child, int status);
/* Says that the command has ended. Returns whether no other recorder is left. */
bool recorder_leave(struct recorder *recorder);

struct recorders {
    enum liveness liveness;
    bool saw_the_end; /* Each has seen its command end. */
    size_t joined;
    size_t expected; /* SIZE_MAX if the launcher did not say. */
};

struct recorders recorders_of(const char *logs);

#endif
