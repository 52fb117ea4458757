/* Counts the hits of the search from the index's totals. */
#ifndef TVIEW_APP_HIT_COUNT_H
#define TVIEW_APP_HIT_COUNT_H

#include "app/app.h"
#include "index/query/calls.h"

struct hit_count {
    uint64_t total;
    uint64_t number; /* The given call's number, from 1, in the order of the lanes. */
    bool is_exact;   /* If not, the total is a lower bound, and the number means nothing. */
};

/* Counts over the whole run. Where nodes have no totals, it decodes at most `leaf_budget`
 * leaves. */
struct hit_count count_hits(const struct trace *trace, const index_array *lanes,
                            const struct region_set *regions, const struct call *call,
                            size_t leaf_budget, const cancel_token *cancel);

#endif
