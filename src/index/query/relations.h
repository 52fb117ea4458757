/* A call's relations to other places in the trace, such as its fork or a lock's holder. They are
 * found on request, in time that does not grow with the trace, and are not stored. */
#ifndef TVIEW_INDEX_QUERY_RELATIONS_H
#define TVIEW_INDEX_QUERY_RELATIONS_H

#include "index/query/calls.h"

struct relation {
    const char *label; /* One short word: "fork", "lock". */
    char text[96];     /* Follows the label; the viewer adds the other lane's name. */
    ticks own_time;
    /* The other end. Its lane is NONE if the trace does not have it. */
    uint32_t lane;
    ticks time;
    position step;   /* The call meant is the innermost after this step; NO_POSITION if unknown. */
    bool leads_here; /* Points at this call, even if the other end is later. */
};

/* The relation that matters most comes first. */
typedef ARRAY(struct relation) relation_list;

/* Appends the call's forks and joins, the threads that it creates or waits for, and its locks. */
void thread_relations(struct query *query, const struct call *call, relation_list *relations);
/* Appends the start or the completion of a non-blocking collective. */
void collective_relations(struct query *query, const struct call *call, relation_list *relations);

#endif
