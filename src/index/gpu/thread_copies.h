/* Copies that a thread recorded for a stream. They are not on the stream's stack, yet they keep it
 * busy, so its time as a copy includes those parts of them in which the stack is idle. */
#ifndef TVIEW_INDEX_GPU_THREAD_COPIES_H
#define TVIEW_INDEX_GPU_THREAD_COPIES_H

#include "index/query/query.h"
#include "model/overlay.h"

/* The region whose class they have. */
enum { THREAD_COPY_REGION = REGION_COPY_TO_DEVICE };

/* A side table. It is empty for other lanes, and until the index is complete. */
const struct overlay *thread_copies_of(struct index *index, uint32_t lane);

/* Adds their time in a window to the query's path totals, as if the stream had recorded them. */
void sum_thread_copies(struct query *query, uint32_t lane, struct range window);

#endif
