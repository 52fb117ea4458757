/* Finds a trace's anchor file, and checks what libotf2 would crash or hang on. */
#ifndef TVIEW_OTF2_ANCHOR_H
#define TVIEW_OTF2_ANCHOR_H

#include "base/error.h"

struct anchor {
    char *path; /* DIR/NAME.otf2 */
    char *stem; /* DIR/NAME: the folder of the lanes' files, and the start of other file names. */
    size_t event_chunk_size;
    size_t definition_chunk_size;
};

/* `path` is an anchor file, or a folder with one anchor in or just below it.
 * Call anchor_close whatever the result. */
bool anchor_open(struct anchor *anchor, const char *path, struct error *error);
void anchor_close(struct anchor *anchor);

/* What to call the trace: the anchor's name, or its folder's if that is a producer's default. */
char *anchor_trace_name(const struct anchor *anchor);

/* Fails unless a file of definitions or markers is there and whole. libotf2 hangs on a cut one. */
bool check_file_is_whole(const char *path, struct error *error);

#endif
