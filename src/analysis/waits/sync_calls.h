/* The stretches that a thread spends in calls that wait for its own process. Private to this
 * folder. */
#ifndef TVIEW_ANALYSIS_WAITS_SYNC_CALLS_H
#define TVIEW_ANALYSIS_WAITS_SYNC_CALLS_H

#include "analysis/waits/wait_search.h"

/* A stretch, perhaps empty, in which a synchronising call is the running task's innermost. */
struct sync_call {
    struct range span;
    uint32_t lane;
    uint32_t path;
    uint32_t task;   /* NONE for an implicit one. */
    uint32_t team;   /* The thread's innermost team, as a communicator; or NONE. */
    uint32_t stream; /* The stream that the call names, or NONE. */
    enum sync_role role;
    bool begins_call; /* False if it continues a call, or is nested in one of the same role. */
};

typedef ARRAY(struct sync_call) sync_call_list;
/* The synchronising calls of one process, by what they wait for. */
struct sync_calls {
    sync_call_list in_barriers;
    sync_call_list for_gpus;
    struct taskwaits *taskwaits;
};

/* Adds a thread's calls in order. Also logs its idle spans between teams, and its synchronisation
 * points as it joins them. */
void scan_sync_calls(struct wait_search *search, struct query *query, uint32_t lane,
                     struct sync_calls *found);

/* Both take a rank's synchronising calls of their kind, lane after lane. */
void find_barrier_waits(const struct wait_search *search, const struct rank *process,
                        const sync_call_list *syncs);
void find_gpu_waits(const struct wait_search *search, struct query *query,
                    const struct rank *process, const sync_call_list *syncs);

/* Finds the waits in taskwaits. There can be one for every task, so none is stored. */
struct taskwaits *taskwaits_new(const struct wait_search *search, uint32_t rank);
void taskwaits_add(struct taskwaits *taskwaits, const struct sync_call *sync);
void taskwaits_free(struct taskwaits *taskwaits);

#endif
