/* Finds the calls that make up one collective operation. By MPI's rules, the k-th collective
 * started on a communicator is the same operation on all of its members, and blocks on all or on
 * none. So the two sorts are counted apart, and a non-blocking one that is lost upsets no blocking
 * one. */
#ifndef TVIEW_INDEX_MPI_COLLECTIVES_H
#define TVIEW_INDEX_MPI_COLLECTIVES_H

#include "index/mpi/nonblocking.h"
#include "index/query/calls.h"

struct collective {
    struct collective_event fields; /* As the call that was asked about recorded them. */
    position end;
    const struct nonblocking *started; /* NULL if it blocks. */
    size_t size;
    ARRAY(struct call) members; /* The members' calls that the trace has. */
};

/* Whether a step, which may be NO_POSITION, lies in the call itself and not in a callee. */
bool call_holds_record(struct query *query, const struct call *call, position step);

/* Whether the call itself ends a blocking collective, or starts a non-blocking one that completes.
 * Leaves `members` empty. */
bool collective_of_call(struct query *query, const struct call *call,
                        struct collective *collective);

/* A process is left out if several of its threads ran blocking collectives on the communicator,
 * since their order is then not known. The members of a non-blocking one are the calls that start
 * it. */
void collective_find_members(struct query *query, const struct call *call,
                             struct collective *collective);

#endif
