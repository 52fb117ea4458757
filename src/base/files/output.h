/* An output file that appears whole or not at all. */
#ifndef TVIEW_BASE_FILES_OUTPUT_H
#define TVIEW_BASE_FILES_OUTPUT_H

#include "base/error.h"
#include "base/files/readers.h"

#include <stdio.h>

struct output {
    FILE *stream;
    const char *path; /* Borrowed. */
    char *target;     /* Where the path's links lead. Both are NULL when writing in place. */
    char *temporary;
};

/* Fails if the path names a file or folder that is read-only. That goes by its mode, for root too.
 */
bool output_check_writable(const char *path, struct error *error);

/* "-" is standard output. Devices and pipes are written in place. A symbolic link stays, and its
 * target is replaced. The new file has no more readers than the one that it replaces. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Like output_open, but only these readers may read the file. */
bool output_open_for(struct output *output, const char *path, struct readers readers,
                     struct error *error);
/* Fails, and leaves an earlier file of that name alone, if any write failed. */
bool output_finish(struct output *output, struct error *error);
void output_abandon(struct output *output);

/* Where a chain of symbolic links leads, though nothing may be there yet. NULL if it leads to an
 * open descriptor, as /dev/stdout does. The caller frees it. */
char *output_target(const char *path);

#endif
