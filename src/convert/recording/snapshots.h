/* The archives of a recording that goes on. A snapshot never changes, and stays for as long as any
 * tview uses it, on any node. */
#ifndef TVIEW_CONVERT_RECORDING_SNAPSHOTS_H
#define TVIEW_CONVERT_RECORDING_SNAPSHOTS_H

#include "convert/recording/recorders.h"

#define SNAPSHOTS_FOLDER LOGS_FOLDER "/snapshots"

/* These two return a snapshot's folder, which the caller frees, or NULL. This process uses it until
 * it removes its unfinished files. */
char *snapshot_place(const char *folder, const char *staging, struct error *error);
char *snapshot_find(const char *folder, bool (*fits)(void *context, const char *snapshot),
                    void *context);

/* Returns whether none is left. */
bool snapshots_remove_unused(const char *folder);

#endif
