/* Builds a whole index on worker threads. The result does not depend on how many there are. */
#ifndef TVIEW_INDEX_BUILD_H
#define TVIEW_INDEX_BUILD_H

#include "index/index.h"

/* Counts `progress` up to index_build_steps. If cancelled, the index is never complete. */
void index_build(struct index *index, unsigned threads, atomic_size_t *progress,
                 const cancel_token *cancel);
size_t index_build_steps(const struct index *index);

#endif
