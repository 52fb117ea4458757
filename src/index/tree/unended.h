/* Finds states that a loop begins again without having ended them, so that their calls nest ever
 * deeper. Only the lane's later events tell that from a recursion, whose calls do end. */
#ifndef TVIEW_INDEX_TREE_UNENDED_H
#define TVIEW_INDEX_TREE_UNENDED_H

#include "base/workers.h"
#include "model/paths.h"
#include "otf2/definitions/translation.h"

/* A function counts as unended only if at least this many of its calls are nested. */
enum { LEAST_UNENDED_CALLS = 32 };

/* Whether a lane on which this path occurs is worth the search. */
static inline bool path_may_be_unended(const struct definitions *definitions,
                                       const struct path *path) {
    return path->recursive &&
           (path->depth > LEAST_UNENDED_CALLS || definitions->regions.items[path->region].is_state);
}

/* Reads the whole lane. Sets the repair's unended regions, and returns whether there are any. */
bool find_unended_regions(const struct archive *archive, uint32_t lane, struct lane_repair *repair,
                          const cancel_token *cancel);

static inline bool region_is_unended(const struct lane_repair *repair, uint32_t region) {
    for (uint32_t i = 0; i < repair->unended_count; i++)
        if (repair->unended[i] == region)
            return true;
    return false;
}

#endif
