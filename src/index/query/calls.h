/* Finds single calls, in time that grows with the tree's height and not with a call's length. */
#ifndef TVIEW_INDEX_QUERY_CALLS_H
#define TVIEW_INDEX_QUERY_CALLS_H

#include "index/query/query.h"

/* The depth that selects the innermost call. */
enum { INNERMOST = 0 };

struct call {
    uint32_t lane;
    uint32_t path;  /* The stack when the call began. */
    uint32_t depth; /* The depth of that path. */
    struct range span;
    position enter;
    position leave;
    bool unfinished;
};

/* These find the call that is open at `depth`, from 1: after a step, or after all at `time`. */
bool call_after_step(struct query *query, uint32_t lane, position step, uint32_t depth,
                     struct call *call);
bool call_at(struct query *query, uint32_t lane, ticks time, uint32_t depth, struct call *call);

/* A set of regions, with the mask that lets a search skip parts of the tree. */
struct region_set {
    const bool *holds; /* By region. */
    region_mask mask;
    uint32_t path; /* For call_longest: unless it is PATH_ROOT, calls of this path only. */
};

/* Whether a tree node may have a region of the set on its stack. The answer is exact if the node
 * has totals. */
bool part_may_show(const struct paths *paths, const struct tree_node *part,
                   const struct region_set *set);
bool path_shows(const struct paths *paths, uint32_t path, const struct region_set *set);

struct call_filter {
    const struct region_set *regions; /* NULL for any. */
    uint32_t deepest;                 /* 0 for any. */
};

/* The nearest call that passes the filter and begins at step `start` or beyond. Of several that one
 * step begins, it is the innermost. */
bool call_find(struct query *query, uint32_t lane, position start, enum direction direction,
               struct call_filter filter, struct call *call);

/* The longest call of these regions that overlaps the window; of equals, the first to end. */
bool call_longest(struct query *query, uint32_t lane, struct range window,
                  const struct region_set *regions, struct call *call);

#endif
