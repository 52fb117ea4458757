/* The selection's call paths, summed over the lanes, as a tree. */
#ifndef TVIEW_ANALYSIS_PROFILE_CALL_TREE_H
#define TVIEW_ANALYSIS_PROFILE_CALL_TREE_H

#include "analysis/report.h"

struct call_node {
    uint128 inclusive;
    uint128 exclusive;
    uint64_t calls;
    uint32_t owner; /* See analysis/owner.h. */
    uint32_t path;
};

struct call_tree {
    /* Sorted by owner. Each node is followed by its callees, the one with most time first. */
    ARRAY(struct call_node) nodes;
    uint128 time;
};

/* The caller frees the nodes. */
struct call_tree call_tree_build(const struct report_request *request);

/* Keeps the `count` nodes with most time, which include their callers. Returns how many it
 * drops. */
size_t call_tree_prune(struct call_tree *tree, size_t count);

/* The columns of the report, for the flame graph that is drawn from its rows. They follow the
 * owner's. */
enum { CALLTREE_PATH, CALLTREE_REGION, CALLTREE_DEPTH, CALLTREE_CALLS, CALLTREE_INCLUSIVE };

#endif
