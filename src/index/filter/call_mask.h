/* Takes the hidden calls out of a decoded leaf. */
#ifndef TVIEW_INDEX_FILTER_CALL_MASK_H
#define TVIEW_INDEX_FILTER_CALL_MASK_H

#include "base/bits.h"
#include "index/query/query.h"

/* Where a leaf's bits begin in a call mask's `calls` and `open`. */
struct leaf_bits {
    uint64_t first_call;
    uint64_t first_open;
};

/* Which of a lane's calls are shown. */
struct call_mask {
    /* Code outside any call is judged like a call of the application that has no name. */
    bool shows_untraced;
    const bool *by_path; /* Whether each call path is shown. NULL if durations decide. */
    /* The rest is used only if durations decide. */
    byte_array calls; /* A bit for each call, in order of their begins. */
    byte_array open;  /* For each leaf, a bit for each call that is open at its start. */
    ARRAY(struct leaf_bits) leaves;
};

/* Rewrites the steps of the query's decoded leaf, and leaves the calls that are open after it in
 * `query->frames`. Returns false if that takes more call paths than there can be. */
bool call_mask_apply(const struct call_mask *call_mask, struct query *query);

#endif
