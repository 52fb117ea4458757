/* Copies that a thread recorded for a stream. They are not on the stream's stack, yet they keep it
 * busy. So they count as the stream's copy time wherever its stack is idle. */
#ifndef TVIEW_INDEX_GPU_THREAD_COPIES_H
#define TVIEW_INDEX_GPU_THREAD_COPIES_H

#include "index/query/query.h"
#include "model/overlay.h"

/* A thread's copies count in the class of this region. */
enum { THREAD_COPY_REGION = REGION_COPY_TO_DEVICE };

/* Returns a stream's copies, from a side table. It is empty for a lane that is no stream, and until
 * the index is complete. */
const struct overlay *thread_copies_of(struct index *index, uint32_t lane);

/* Adds the copies' time in a window to the query's path totals, like the stream's own. */
void sum_thread_copies(struct query *query, uint32_t lane, struct range window);

#endif
