/* Who made the others wait: Scalasca's delay costs. Each wait's cost is shared among the call paths
 * in which its partner was busy for longer, and the partner's own waits, which pass their part
 * further back. */
#ifndef TVIEW_ANALYSIS_WAITS_CAUSES_H
#define TVIEW_ANALYSIS_WAITS_CAUSES_H

#include "analysis/waits/external_causes.h"

/* The costs, in ticks, that one call path on one lane causes. Each external cause of that path has
 * its own. */
struct cause {
    double direct;
    double indirect;
    uint32_t lane;
    uint32_t path;
    enum external_cause external;
    struct wait_ref example; /* The wait that contributes most, */
    double example_cost;     /* and that wait's contribution. */
    /* If waits of one pattern and path make up most of the direct cost, this is one of them, and
     * they have at least `victim_lead` of it. */
    struct wait_ref victim;
    double victim_lead;
    uint64_t victim_kind;
};

struct causes {
    struct selection selection;
    ARRAY(struct cause) list;             /* In no particular order. */
    double external_costs[WAIT_PATTERNS]; /* The direct costs that have an external cause. */
};

/* Finds the causes of the waits in a selection; they may lie outside it. The result is valid until
 * the next call, and NULL if this one was cancelled. */
const struct causes *causes_of(struct diagnosis *diagnosis, const struct selection *selection,
                               const cancel_token *cancel);
void causes_free(struct causes *causes);

#endif
