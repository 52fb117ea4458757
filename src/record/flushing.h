/* On NFS, what was stored in a mapping reaches the server only when the file is next closed. */
#ifndef TVIEW_RECORD_FLUSHING_H
#define TVIEW_RECORD_FLUSHING_H

#include "base/files/listing.h"

#include <fcntl.h>

static inline bool flush_log(int folder, const char *name) {
    int file = *name == '.' ? -1 : openat(folder, name, O_WRONLY | O_CLOEXEC);
    return *name == '.' || (file >= 0 && close(file) == 0);
}

/* Flushes all files of a process's folder. It is safe in a signal handler. */
static inline bool flush_logs(const char *path) {
    int folder = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    bool success = folder >= 0 && visit_names(folder, flush_log);
    if (folder >= 0)
        close(folder);
    return success;
}

#endif
