/* Call paths that continue from the path that forked or created their thread. The index has each
 * thread's own stack; these queries add the prefix. The first one on a rank scans its forks, and
 * the index keeps the result. For a single call, index/threads/fork_search.h needs no scan. */
#ifndef TVIEW_INDEX_THREADS_FORK_CONTEXT_H
#define TVIEW_INDEX_THREADS_FORK_CONTEXT_H

#include "index/query/calls.h"
#include "index/threads/prefixes.h"
#include "model/selection.h"

/* Scans these ranks' forks in parallel, so that the queries below need not. */
void fork_contexts_prepare(struct index *index, const struct rank_set *ranks, unsigned threads,
                           const cancel_token *cancel);

/* The prefixes of a lane's call paths; NULL if it has none. */
const struct prefixes *prefixes_of_lane(struct query *query, uint32_t lane);

/* These two are totals_in_window and times_in_window, with each path continued from its fork. They
 * add no time to the prefix itself. */
void fork_context_totals(struct query *query, uint32_t lane, struct range window,
                         struct path_totals *totals);

void fork_context_times(struct query *query, uint32_t lane, struct range window,
                        struct path_totals *totals);

/* Continues `path`, which is on the lane's stack after `step`. */
uint32_t fork_context_path_by_scan(struct query *query, struct fork_paths *fork_paths,
                                   uint32_t lane, position step, uint32_t path);

/* The longest call of a continued path that overlaps the window; of equals, the one in the first of
 * these lanes. The call has its lane's own path. */
bool fork_context_longest_call(struct index *index, unsigned threads, const index_array *lanes,
                               struct range window, uint32_t path, const cancel_token *cancel,
                               struct call *call);

#endif
