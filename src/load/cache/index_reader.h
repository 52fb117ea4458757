/* Takes a whole index from its file, in place of building it. */
#ifndef TVIEW_LOAD_CACHE_INDEX_READER_H
#define TVIEW_LOAD_CACHE_INDEX_READER_H

#include "base/process_group.h"
#include "load/clocks/clocks.h"

struct index_reading {
    struct archive *archive; /* None of its lanes has been read yet. */
    struct index *index;     /* A new one. */
    unsigned threads;
    atomic_size_t *progress; /* See index_build. */
    const cancel_token *cancel;
    const struct process_group *processes; /* See struct trace_options. */
    bool keeps_receipts;                   /* See load/cache/cache.h. */
    /* The process group has just built or checked it, so its leader need not read all events again.
     */
    bool is_vouched_for;
};

/* Returns false if the file is missing, damaged, of another version, or not of the trace as it is
 * now; the index can then still be built. Otherwise it sets `clocks` to those of the file's times.
 */
bool index_file_read(const struct index_reading *reading, const char *path, struct clocks *clocks);

#endif
