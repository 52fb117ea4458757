/* Puts an archive or a snapshot into its recording's folder. Converters on several nodes may try
 * that at once, with no lock that they share, and any of them may be killed. */
#ifndef TVIEW_CONVERT_RECORDING_PLACEMENT_H
#define TVIEW_CONVERT_RECORDING_PLACEMENT_H

#include "convert/recording/recorders.h"

/* What stays of the staging folder of the archive that is in place. */
#define PLACED_FOLDER LOGS_FOLDER "/.placed"
/* A staging folder holds one of these two. With the first, its logs are kept and a later archive
 * may replace it. With the second, they are removed. */
#define BASIS_FILE ".basis"
#define FINAL_FILE ".final"

/* Makes sure that all of it is on the disk, since the logs may go next. */
bool flush_archive(const char *staging, struct error *error);

/* Moves the archive from `staging`, which lies in the logs' folder. If another converter was first,
 * that one's archive is taken. */
bool place_archive(const char *folder, const char *staging, struct error *error);
/* Completes what a killed converter has begun. */
bool resume_placing(const char *folder, struct error *error);

/* Removes the logs, but for the snapshots that are in use. */
void remove_logs(const char *folder);

/* A snapshot is the archive of a recording that goes on. It never changes, and stays for as long as
 * any tview uses it, on any node. */
#define SNAPSHOTS_FOLDER LOGS_FOLDER "/snapshots"

/* These two return a snapshot's folder, which the caller frees, or NULL. This process uses it until
 * it removes its unfinished files. */
char *snapshot_place(const char *folder, const char *staging, struct error *error);
char *snapshot_find(const char *folder, bool (*fits)(void *context, const char *snapshot),
                    void *context);

/* Returns whether none is left. */
bool snapshots_remove_unused(const char *folder);

#endif
