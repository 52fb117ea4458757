/* Follows a process's forks and thread creations from start to end. */
#ifndef TVIEW_INDEX_THREADS_FORK_SCAN_H
#define TVIEW_INDEX_THREADS_FORK_SCAN_H

#include "index/threads/prefixes.h"

/* A rank without such records has no prefixes. */
#define FORK_KINDS (kind_bit(EVENT_TEAM) | kind_bit(EVENT_THREAD))

/* Fills in a struct prefixes for each of the rank's lanes. */
void scan_forks(struct query *query, uint32_t rank, void *entries);

#endif
