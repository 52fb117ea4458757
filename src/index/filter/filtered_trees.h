/* Two ways to build a lane's filtered tree. Private to index/filter/filtered.c. */
#ifndef TVIEW_INDEX_FILTER_FILTERED_TREES_H
#define TVIEW_INDEX_FILTER_FILTERED_TREES_H

#include "index/filter/call_mask.h"
#include "index/filter/predicate.h"

/* Builds the tree without reading events, where paths alone decide. `shown_paths` is by path.
 * Totals stay exact. A leaf keeps a mix if no class of it is split, or its node is steady. */
void tree_map_paths(struct tree *tree, struct query *query, uint32_t lane,
                    const uint32_t *shown_paths);

/* Where durations matter, the lane is read twice: to judge its calls, and to sum the shown ones.
 * `query` is on the filtered index. Returns false past the limit of call paths. */
bool tree_scan_calls(struct tree *tree, struct call_mask *call_mask, struct query *query,
                     uint32_t lane, const struct filter_predicate *predicate);

#endif
