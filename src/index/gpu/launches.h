/* Finds a rank's kernels and the calls that launch them, and links the two. */
#ifndef TVIEW_INDEX_GPU_LAUNCHES_H
#define TVIEW_INDEX_GPU_LAUNCHES_H

#include "index/query/query.h"

/* Fills a message list with the LINKS_LAUNCH of each of the rank's lanes. */
void launches_link(struct query *query, uint32_t rank, void *lists);

#endif
