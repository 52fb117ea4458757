/* Finds the calls that make up one collective operation. By MPI's rules, the k-th collective on a
 * communicator is the same operation on all of its members. */
#ifndef TVIEW_INDEX_COLLECTIVES_H
#define TVIEW_INDEX_COLLECTIVES_H

#include "index/calls.h"

struct collective {
    struct collective_event fields; /* As the call that was asked about recorded them. */
    position end;
    size_t size;
    ARRAY(struct call) members; /* Those that the trace has. */
};

/* Whether the call itself ends a blocking collective. Leaves `members` empty. */
bool collective_of_call(struct query *query, const struct call *call,
                        struct collective *collective);

/* A process is left out if several of its threads ran collectives on the communicator, since their
 * order is then not known. */
void collective_find_members(struct query *query, const struct call *call,
                             struct collective *collective);

#endif
