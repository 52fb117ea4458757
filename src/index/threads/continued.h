/* Call paths that continue from the path that forked or created their thread. The index has each
 * thread's own stack; these queries add the prefix. The first one on a rank scans its forks, and
 * the index keeps the result. For a single call, index/threads/fork_search.h needs no scan. */
#ifndef TVIEW_INDEX_THREADS_CONTINUED_H
#define TVIEW_INDEX_THREADS_CONTINUED_H

#include "index/query/calls.h"
#include "index/threads/prefixes.h"
#include "model/selection.h"

struct continuations *continuations_new(const struct definitions *definitions);
void continuations_free(struct continuations *continuations);

/* Scans these ranks side by side, so that the queries below need not. */
void continuations_prepare(struct index *index, const struct rank_set *ranks, unsigned threads,
                           const cancel_token *cancel);

/* NULL for a lane without any. */
const struct prefixes *prefixes_of_lane(struct query *query, uint32_t lane);

/* totals_in_window, by continued path. It adds nothing to a prefix itself. */
void continued_totals(struct query *query, uint32_t lane, struct range window, struct tally *tally);

/* And times_in_window. */
void continued_times(struct query *query, uint32_t lane, struct range window, struct tally *tally);

/* Continues `path`, which is on the lane's stack after `step`. */
uint32_t continued_path_by_scan(struct query *query, struct grafts *grafts, uint32_t lane,
                                position step, uint32_t path);

/* The longest call of a continued path that overlaps the window; of equals, the one in the first of
 * these lanes. The call has its lane's own path. */
bool continued_call_longest(struct index *index, unsigned threads, const index_array *lanes,
                            struct range window, uint32_t path, const cancel_token *cancel,
                            struct call *call);

#endif
