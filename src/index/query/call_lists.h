/* Lists single calls, in memory that does not grow with their number. A window holds the calls that
 * overlap it, clipped. GPU copies are left out. */
#ifndef TVIEW_INDEX_QUERY_CALL_LISTS_H
#define TVIEW_INDEX_QUERY_CALL_LISTS_H

#include "index/query/open_calls.h"

struct listed_call {
    uint32_t lane;
    uint32_t path;
    struct range span;
    position enter;
    ticks length; /* The span, less any time for which its task was suspended. */
};

/* Returns false to stop. */
typedef bool listed_call_handler(void *context, const struct listed_call *call);

struct call_listing {
    struct index *index;
    const index_array *lanes;
    struct range window;
    const bool *regions; /* By region: whether to list its calls. */
    listed_call_handler *handle;
    void *context;
    const cancel_token *cancel;
};

/* Lists the calls lane after lane, by their begin; on lanes that switch tasks, by their end. */
void calls_list_all(const struct call_listing *listing);

/* Hands over the `count` longest calls, and some others. It skips leaves that cannot hold one. */
void calls_list_longest(const struct call_listing *listing, size_t count);

#endif
