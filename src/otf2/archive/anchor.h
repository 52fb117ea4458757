/* Finds a trace's files and reads its anchor, or guesses what a lost one said.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_ARCHIVE_ANCHOR_H
#define TVIEW_OTF2_ARCHIVE_ANCHOR_H

#include "base/buffer.h"
#include "base/error.h"

enum { SMALLEST_CHUNK = 256 << 10, LARGEST_CHUNK = 16 << 20 };

struct anchor {
    char *path;         /* DIR/NAME.otf2; the stem if there is no such file. */
    char *stem;         /* DIR/NAME: the folder of the lanes' files. */
    char *definitions;  /* DIR/NAME.def, which may be missing, */
    char *markers;      /* and DIR/NAME.marker. */
    char *loss;         /* The file and the cause, if the anchor is missing or unusable; or NULL. */
    bool is_renamed;    /* The anchor, the stem and the definitions differ in their NAME. */
    buffer for_library; /* If not empty, a copy of the anchor that libotf2 can read. */
    size_t event_chunk_size;
    size_t definition_chunk_size;
};

/* `path` is an anchor file, or a folder with one trace in or just below it.
 * Call anchor_close whatever the result. */
bool anchor_open(struct anchor *anchor, const char *path, struct error *error);
void anchor_close(struct anchor *anchor);

/* What to call the trace: the anchor's name, or its folder's if that is a producer's default. */
char *anchor_trace_name(const struct anchor *anchor);

#endif
