/* Builds an index on worker threads. The result does not depend on how many there are. */
#ifndef TVIEW_INDEX_TREE_BUILD_H
#define TVIEW_INDEX_TREE_BUILD_H

#include "base/process_group.h"
#include "index/tree/index.h"

/* Builds the index, counting `progress` up to index_build_steps. Cancelled, it stays incomplete. */
void index_build(struct index *index, unsigned threads, atomic_size_t *progress,
                 const cancel_token *cancel);
/* Builds one member's share; see index/tree/shares.h. Only a group of one process may cancel. */
void index_build_share(struct index *index, const struct process_group *processes, unsigned threads,
                       atomic_size_t *progress, const cancel_token *cancel);
size_t index_build_steps(const struct index *index);

#endif
