/* The stretches that a thread spends in calls that wait for its own process. Private to this
 * folder. */
#ifndef TVIEW_ANALYSIS_WAITS_STAYS_H
#define TVIEW_ANALYSIS_WAITS_STAYS_H

#include "analysis/waits/wait_search.h"

/* It lasts while the call is the innermost of the running task, and may be empty. */
struct stay {
    struct range span;
    uint32_t lane;
    uint32_t path;
    uint32_t task;   /* NONE for an implicit one. */
    uint32_t team;   /* The thread's innermost, a communicator; NONE if unknown. */
    uint32_t stream; /* That the call names, or NONE. */
    enum sync_role role;
    bool begins_call; /* Or else it goes on with one, or is a call inside its like. */
};

typedef ARRAY(struct stay) stay_list;
typedef void stay_handler(void *context, const struct stay *stay);

/* Hands them over in order. Also logs the thread's lulls between teams, and its meetings as it
 * joins them. */
void scan_stays(struct wait_search *search, struct query *query, uint32_t lane,
                stay_handler *handle, void *context);

/* Both take a rank's stays of their kind, lane after lane. */
void find_barrier_waits(const struct wait_search *search, const struct rank *process,
                        const stay_list *stays);
void find_gpu_waits(const struct wait_search *search, struct query *query,
                    const struct rank *process, const stay_list *stays);

/* There can be one stay for every task, so these are judged as they come. */
struct taskwaits *taskwaits_new(const struct wait_search *search, uint32_t rank);
void taskwaits_add(struct taskwaits *taskwaits, const struct stay *stay);
void taskwaits_free(struct taskwaits *taskwaits);

#endif
