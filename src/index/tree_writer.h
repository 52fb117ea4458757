/* Grows a tree from its leaves, in order. One writer serves many trees in turn. */
#ifndef TVIEW_INDEX_TREE_WRITER_H
#define TVIEW_INDEX_TREE_WRITER_H

#include "index/tree.h"

/* The node of one level that is still taking children. */
struct open_node {
    struct tally tally;
    region_mask regions;
    uint16_t floor;
    uint32_t children;
};

/* Start zeroed, and set `paths`. */
struct tree_writer {
    const struct paths *paths;
    struct tree *tree;
    struct open_node open[TREE_MAX_HEIGHT];
};

/* `leaf` needs its start, offset, path and floor. `totals` lists each path that was the stack. */
void tree_writer_add(struct tree_writer *writer, struct leaf leaf, const struct total *totals,
                     size_t count);
/* `open_path` holds the calls that never end. */
void tree_writer_finish(struct tree_writer *writer, ticks last_time, uint32_t open_path);
void tree_writer_free(struct tree_writer *writer);

#endif
