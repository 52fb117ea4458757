/* Follows the steps of a lane, and knows when each open call began. */
#ifndef TVIEW_INDEX_QUERY_OPEN_CALLS_H
#define TVIEW_INDEX_QUERY_OPEN_CALLS_H

#include "index/query/query.h"

struct open_call {
    uint32_t path; /* The stack when the call began. */
    ticks begin;
    position step;   /* The step that began the call. */
    uint64_t number; /* Counts the calls in the order in which they begin. */
};

/* The open calls of a lane. A zeroed struct is the empty stack. */
struct open_calls {
    ARRAY(struct open_call) stack; /* The outermost first. */
    uint64_t begun;
};

typedef void call_handler(void *context, const struct open_call *call, ticks end);

/* Hands over the calls that a step ends, the innermost first, and adds those that it begins. */
void open_calls_follow(struct open_calls *open, const struct stack_tracker *tracker,
                       const struct decoded_leaf *decoded, size_t step, call_handler *ended,
                       void *context);

struct call_scan {
    call_handler *handle;
    /* Optional: returns true to skip a tree node, and the calls that end in it. */
    bool (*skips)(void *context, const struct tree_node *part);
    /* If given: runs after each leaf, with the calls that are still open. */
    void (*after_leaf)(void *context, const struct open_calls *open);
    void *context;
};

/* Hands over every call that overlaps the window, clipped to it, in the order in which they end.
 * The handlers must not use the query. */
void calls_in_window(struct query *query, uint32_t lane, struct range window,
                     const struct call_scan *scan);

#endif
