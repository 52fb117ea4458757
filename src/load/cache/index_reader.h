/* Reads an index from its file, in place of building it. */
#ifndef TVIEW_LOAD_CACHE_INDEX_READER_H
#define TVIEW_LOAD_CACHE_INDEX_READER_H

#include "load/trace.h"

struct index_reading {
    struct index *index; /* A new index, whose lanes have not been read. */
    const struct trace_options *options;
    atomic_size_t *progress; /* See index_build. */
    const cancel_token *cancel;
    /* A process group has just built or checked the file, so no events need to be compared. */
    bool is_vouched_for;
};

/* Sets `clocks` to those of the file's times. Returns false if the file is missing, damaged, of
 * another version or outdated; the index can then still be built. */
bool index_file_read(const struct index_reading *reading, const char *path, struct clocks *clocks);

#endif
