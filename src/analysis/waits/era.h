/* The waits that end in a slice of time, each with the call paths in which its partner was busy for
 * longer. Working these out is most of the cost of finding causes, and eras need nothing from one
 * another. Private to this folder. */
#ifndef TVIEW_ANALYSIS_WAITS_ERA_H
#define TVIEW_ANALYSIS_WAITS_ERA_H

#include "analysis/waits/excuses.h"

struct excess {
    uint32_t path;
    enum excuse excuse;
    ticks time;
};

struct account {
    struct wait_run partner_waits;
    ticks lead; /* The excesses and the partner's waits together. */
    size_t first_excess;
    uint32_t excess_count;
    uint32_t creditors; /* The era's waits that have yet to pass cost back, from this one down. */
};

struct era_lane {
    struct wait_run waits;
    size_t first_account;
};

/* A zeroed one is ready, and it can be used again. */
struct era {
    struct range ends;      /* Its waits end after `begin`, and at `end` or before. */
    struct era_lane *lanes; /* By lane. */
    ARRAY(struct account) accounts;
    ARRAY(struct excess) excesses;
};

/* One thread's. */
struct era_scratch *era_scratch_new(const struct diagnosis *diagnosis, const cancel_token *cancel);
void era_scratch_free(struct era_scratch *scratch);

/* Fills the accounts of an era whose `ends` are set. */
void era_prepare(struct era *era, struct era_scratch *scratch);
void era_free(struct era *era);

typedef ARRAY(ticks) time_list;

/* Ascending times between which all lanes together have about equally many events. */
time_list era_edges(const struct index *index);

#endif
