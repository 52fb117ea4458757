/* Writes an index file, which gets its name only when it is complete. Queries may run meanwhile. */
#ifndef TVIEW_LOAD_CACHE_INDEX_WRITER_H
#define TVIEW_LOAD_CACHE_INDEX_WRITER_H

#include "base/process_group.h"
#include "load/clocks/clocks.h"

struct index_contents {
    const struct index *index; /* Complete; or in a process group, a share that has been joined. */
    uint32_t path_count;       /* The paths before any filter added its own. */
    struct clocks clocks;
    const struct process_group *processes; /* Each member writes its own lanes. */
    unsigned threads;                      /* For reading the trace's files; 0 counts as 1. */
    bool is_shared; /* All who may read the trace may read it, and not only its owner. */
};

/* All members of the process group call these two, and get the same result. */
uint64_t index_file_size(const struct index_contents *contents);
bool index_file_write(const struct index_contents *contents, const char *path,
                      const cancel_token *cancel, struct error *error);

/* The ending of an index file's name while it is being written. */
#define UNFINISHED_ENDING ".part"
/* Returns a new name with that ending, next to `path`. The caller frees it. An index written to
 * such a name stays registered with base/files/unfinished.h. */
char *unfinished_path(const struct process_group *processes, const char *path);

#endif
