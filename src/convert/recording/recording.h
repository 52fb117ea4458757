/* A recording's way from its logs to an archive. The logs are removed only once it is certain that
 * their writers have ended, and that the archive has all that they hold. */
#ifndef TVIEW_CONVERT_RECORDING_RECORDING_H
#define TVIEW_CONVERT_RECORDING_RECORDING_H

#include "base/buffer.h"
#include "base/error.h"

/* Removes a recording in which nothing was recorded, unless more ranks may come. */
void recording_remove(const char *folder);

bool recording_has_logs(const char *folder);
/* The folder in which the logs lie, or would. The caller frees it. */
char *recording_logs(const char *folder);
/* Waits a few seconds at most for its processes that live, or may still be ending on this node. */
void recording_await_processes(const char *folder);

enum recording_result {
    RECORDING_FAILED, /* The logs are kept. */
    RECORDING_EMPTY,
    RECORDING_FINISHED,
    RECORDING_GOES_ON /* The archive is a snapshot of what there is so far. */
};

struct recording_outcome {
    enum recording_result result;
    /* The folder to open, or NULL. The caller frees it. A snapshot or a temporary archive stays
     * until the caller removes its unfinished files. */
    char *archive;
    buffer notes; /* A line each. The caller frees it. */
};

/* An archive that was made before is used again, if it is still up to date. Otherwise `announce`
 * is called before the work begins. The recorder itself passes NULL, and gets no temporary archive.
 */
struct recording_outcome recording_convert(const char *folder, void (*announce)(void),
                                           struct error *error);

#endif
