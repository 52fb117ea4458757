/* Grows a tree from its leaves, in order. One writer serves many trees in turn. */
#ifndef TVIEW_INDEX_TREE_TREE_WRITER_H
#define TVIEW_INDEX_TREE_TREE_WRITER_H

#include "index/tree/tree.h"

/* The node of one level that is still taking children. */
struct open_node {
    struct path_totals totals;
    region_mask regions;
    kind_mask kinds;
    uint16_t min_depth;
    uint32_t children;
};

/* Start zeroed, and set `tree` and `classifier`. */
struct tree_writer {
    struct tree *tree;
    struct classifier classifier;
    struct open_node open[TREE_MAX_HEIGHT];
};

/* Adds a leaf, and computes its mix from the paths and times of `totals`. */
void tree_writer_add_leaf(struct tree_writer *writer, struct leaf *leaf, const struct total *totals,
                          size_t count);
/* Call this after every FAN_OUT leaves, and after the last, with those leaves' summed totals. */
void tree_writer_add_totals(struct tree_writer *writer, const struct total *totals, size_t count);
/* Completes the tree. `open_path` holds the calls that never end. */
void tree_writer_finish(struct tree_writer *writer, ticks last_time, uint32_t open_path);
void tree_writer_free(struct tree_writer *writer);

#endif
