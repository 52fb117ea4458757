/* Who made the others wait. Each wait's cost is shared among the call paths in which its partner
 * was busy for longer, and the partner's own waits, which pass their part further back. */
#ifndef TVIEW_ANALYSIS_WAITS_CAUSES_H
#define TVIEW_ANALYSIS_WAITS_CAUSES_H

#include "analysis/waits/external_causes.h"

/* Costs are in ticks. A lane and path have one for each external cause. */
struct cause {
    double direct;
    double indirect;
    uint32_t lane;
    uint32_t path;
    enum external_cause external;
    struct wait_ref example; /* The wait that it has the largest cost from, */
    double example_cost;     /* which is this. */
    /* If waits of one pattern and path make up most of the direct cost, this is one of them, and
     * they have at least `victim_lead` of it. */
    struct wait_ref victim;
    double victim_lead;
    uint64_t victim_kind;
};

struct causes {
    struct selection selection;
    ARRAY(struct cause) list;             /* In no order that means anything. */
    double external_costs[WAIT_PATTERNS]; /* The direct costs that have an external cause. */
};

/* Of the waits in a selection; the causes may lie outside it. Valid until the next call. Returns
 * NULL if it was cancelled. */
const struct causes *causes_of(struct diagnosis *diagnosis, const struct selection *selection,
                               const cancel_token *cancel);
void causes_free(struct causes *causes);

#endif
