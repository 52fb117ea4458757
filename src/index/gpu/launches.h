/* Finds a rank's kernels and the calls that launch them, and links the two. */
#ifndef TVIEW_INDEX_GPU_LAUNCHES_H
#define TVIEW_INDEX_GPU_LAUNCHES_H

#include "index/query/query.h"

/* The regions that are launches when a thread calls them. */
region_mask launch_regions(const struct definitions *definitions);

/* Fills LINKS_LAUNCH of the rank's threads, and `overlaps` of its streams. */
void launches_link(struct query *query, const struct rank *rank, region_mask regions);

#endif
