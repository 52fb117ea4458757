/* Parallel loops, and the token that cancels them. */
#ifndef TVIEW_BASE_WORKERS_H
#define TVIEW_BASE_WORKERS_H

#include "base/common.h"

#include <stdatomic.h>

enum { WORKERS_DEFAULT_LIMIT = 8, WORKERS_MAX = 256 };

/* One thread sets a token to make another's work return early; that result must be thrown away. A
 * NULL token means that the work cannot be cancelled. */
typedef atomic_bool cancel_token;

static inline bool cancelled(const cancel_token *token) {
    return token && atomic_load_explicit(token, memory_order_relaxed);
}

/* The CPUs that affinity and cgroup allow, up to WORKERS_DEFAULT_LIMIT: login nodes are shared. */
unsigned workers_default(void);

/* `worker` numbers the loop's threads from 0, so a job can use it to index per-thread state. */
typedef void job_function(void *context, size_t job, unsigned worker);

/* Runs jobs 0 to count - 1, started in that order, on up to `threads` threads including this one.
 */
void workers_run(unsigned threads, size_t count, job_function *run, void *context,
                 const cancel_token *cancel);

#endif
