/* What columns.c, which sums the time, hands to stretches.c. Private to those two. */
#ifndef TVIEW_INDEX_QUERY_SAMPLER_H
#define TVIEW_INDEX_QUERY_SAMPLER_H

#include "index/query/columns.h"

/* A stretch before it has columns. */
struct timed_stretch {
    struct range span;
    uint32_t path; /* The path of the frame that is shown. */
    uint32_t region;
    uint8_t class_id;
};

typedef ARRAY(struct timed_stretch) timed_stretches;

/* Gives each stretch its columns, and clears their shares. */
void columns_place_stretches(struct columns *columns, const struct bins *bins,
                             const timed_stretches *stretches, const bool *has_idle);

#endif
