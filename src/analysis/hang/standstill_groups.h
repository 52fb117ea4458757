/* A standstill's stands, grouped by where they are. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_GROUPS_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_GROUPS_H

#include "analysis/hang/standstill.h"
#include "base/keyed.h"

/* Stands of one state and call path. */
struct stand_group {
    index_array stands;
    const struct stand *earliest; /* Of those that wait for somebody, if any do. */
    index_array ranks;            /* These three ascend. */
    index_array held;             /* Those of them that wait for somebody. */
    index_array awaited;          /* By any of them. */
    uint32_t communicator;        /* NONE unless they agree. */
    bool awaits_any;
    bool is_unknown;
    bool is_guess;
    bool needs_one; /* Some wait for just one of several ranks. */
};

typedef KEYED(struct stand_group) stand_groups;

/* Groups the stands of these ranks, in the order of their first lanes. With `singly`, each stand is
 * a group. */
stand_groups stand_groups_new(const struct standstill *standstill, const struct rank_set *ranks,
                              bool singly);
void stand_groups_free(stand_groups *groups);

#endif
