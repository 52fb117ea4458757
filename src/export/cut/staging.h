/* A new folder that appears whole or not at all. It may replace only an empty folder. */
#ifndef TVIEW_EXPORT_CUT_STAGING_H
#define TVIEW_EXPORT_CUT_STAGING_H

#include "otf2/archive/trace_files.h"

struct staging {
    char *folder;
    char *temporary; /* The folder to fill, which lies beside the other. */
    struct readers readers;
    bool is_inside; /* The folder is the current one, and holds the temporary. */
};

/* The folder gets no more readers than the trace `source` has. After success, call one of the other
 * two. */
bool staging_begin(struct staging *staging, const char *folder, const struct archive *source,
                   struct error *error);
/* Removes what was written if it fails. */
bool staging_finish(struct staging *staging, struct error *error);
void staging_abandon(struct staging *staging);

#endif
