/* Sorts ranks into a few kinds, by how they share their time among the groups. */
#ifndef TVIEW_ANALYSIS_PROFILE_CLUSTERS_H
#define TVIEW_ANALYSIS_PROFILE_CLUSTERS_H

#include "base/common.h"
#include "model/group.h"

enum { MOST_CLUSTERS = 8 };

struct group_times {
    double seconds[GROUP_COUNT];
};

/* Gives each of `count` ranks a cluster, numbered from 0 by size, and returns how many there are.
 * It starts from the rank nearest to the mean, and founds a cluster on the rank that is farthest
 * from all founders until none is far. So the oddest ranks are the first to stand alone. */
unsigned find_clusters(const struct group_times *ranks, size_t count, uint8_t *clusters);

#endif
