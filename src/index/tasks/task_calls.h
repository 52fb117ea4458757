/* Whole calls in a process that switches tasks: the fragments of an interrupted call are joined,
 * whichever threads ran them. */
#ifndef TVIEW_INDEX_TASKS_TASK_CALLS_H
#define TVIEW_INDEX_TASKS_TASK_CALLS_H

#include "index/query/call_lists.h"

/* Whether this is the first lane of its rank to switch tasks. */
bool leads_task_lanes(const struct index *index, uint32_t lane);

/* Hands over the calls of all the rank's lanes that switch tasks, as they end. A call's lane is the
 * one on which it first runs in the window.  */
void task_calls_in_window(struct index *index, uint32_t rank, struct range window,
                          listed_call_handler *handle, void *context, const cancel_token *cancel);

struct task_call {
    struct listed_call listed;
    uint32_t task;       /* NONE for the implicit task of its lane. */
    uint32_t last_lane;  /* The last lane that ran the call. */
    position leave;      /* On that lane; NO_POSITION if it outlasts the window. */
    position suspension; /* The switch that suspended it there, or NO_POSITION. */
    bool began_earlier;
};

/* A call that ends just as the window begins is not in the window. */
static inline bool ends_as_window_begins(const struct task_call *call, struct range window) {
    return call->began_earlier && call->listed.span.end == window.begin;
}

struct task_follower {
    /* Also gets calls that end as the window begins. Returns false to stop. */
    bool (*handle)(void *context, const struct task_call *call);
    /* May be NULL. A switch resumes another stack than `held`, which was put aside: a filter judges
     * two fragments differently, or the lane that had the task has ended. */
    void (*note_mismatch)(void *context, uint32_t lane, position step, uint32_t held);
    void *context;
};

/* The same as task_calls_in_window, with all that is known of each call. */
void task_calls_follow(struct index *index, uint32_t rank, struct range window,
                       const struct task_follower *follower, const cancel_token *cancel);

#endif
