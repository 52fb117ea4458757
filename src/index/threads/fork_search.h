/* Finds what forked or created a thread at one place, with no scan. Each step of a search walks
 * over NEARBY_LEAVES at most, and what lies further off is not found. */
#ifndef TVIEW_INDEX_THREADS_FORK_SEARCH_H
#define TVIEW_INDEX_THREADS_FORK_SEARCH_H

#include "index/query/calls.h"
#include "index/threads/thread_marks.h"

/* The call's path, continued from the path that forked or created its thread. */
uint32_t continued_path(struct query *query, const struct call *call);

/* The begin of the innermost team that the lane is in after a step. */
bool find_team_begin(struct query *query, uint32_t lane, position step, struct thread_mark *begin);

/* The fork that a member's begin belongs to. */
bool find_fork(struct query *query, const struct thread_mark *begin, struct thread_mark *fork);

/* Finds a create's begin, a begin's create, a wait's end or an end's wait. */
bool find_thread_partner(struct query *query, const struct thread_mark *mark,
                         struct thread_mark *partner);

#endif
