/* What to draw in each column of a row. The work grows with the columns, not with the events:
 * parts of the tree that are no longer than a column are taken from their summaries, and shared pro
 * rata. So the result is approximate where a column holds a leaf or more, and exact below that. */
#ifndef TVIEW_INDEX_COLUMNS_H
#define TVIEW_INDEX_COLUMNS_H

#include "index/bins.h"
#include "index/calls.h"

struct column {
    uint32_t region;  /* The one with most time; NONE if no call is open. */
    float busy;       /* The share of the lanes' time with any call open. */
    bool call_begins; /* A call of that region begins here. Known only for decoded leaves. */
    bool hit;
};

/* Scratch space for one thread. */
struct sampler;

struct sampler *sampler_new(const struct definitions *definitions, struct bins bins);
void sampler_free(struct sampler *sampler);

/* Adds a lane's innermost calls, or those at one depth, to the row. */
void sampler_add(struct sampler *sampler, struct query *query, uint32_t lane, uint32_t depth);
/* Gives the row, merged by time share, and starts a new one. */
void sampler_finish(struct sampler *sampler, struct column *columns);

/* Sets `hit` in exactly the columns where a call of these regions is open, however briefly. */
void columns_mark_hits(struct query *query, uint32_t lane, uint32_t depth, const struct bins *bins,
                       const struct region_set *regions, struct column *columns);

#endif
