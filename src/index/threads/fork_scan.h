/* Follows a process's forks and thread creations from start to end. */
#ifndef TVIEW_INDEX_THREADS_FORK_SCAN_H
#define TVIEW_INDEX_THREADS_FORK_SCAN_H

#include "index/threads/prefixes.h"

/* Whether any of the rank's lanes can have a prefix. It reads no event. */
bool rank_may_have_prefixes(const struct index *index, uint32_t rank);

/* Returns the prefixes of each of the rank's lanes. The caller frees them, and the array. */
struct prefixes *scan_forks(struct query *query, uint32_t rank);

#endif
