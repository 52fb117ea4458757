/* The times in which the tracer stalled a lane, or did not record it, in a side table. */
#ifndef TVIEW_INDEX_QUERY_TRACER_OVERHEAD_H
#define TVIEW_INDEX_QUERY_TRACER_OVERHEAD_H

#include "index/query/bins.h"
#include "index/query/side_tables.h"

enum tracer_overhead_kind { TRACER_OVERHEAD_FLUSH, TRACER_OVERHEAD_OFF, TRACER_OVERHEAD_KINDS };

#define TRACER_OVERHEAD_BIT(kind) (1U << (kind))

/* For index_build: notes a loaded rank's flushes and pauses, and where its recording stopped. */
void tracer_overheads_note(struct index *index, uint32_t rank, anomaly_list *anomalies,
                           const cancel_token *cancel);

/* Whether any lane has a flush or a pause. */
bool tracer_overheads_present(const struct index *index);

/* Returns false to stop. */
typedef bool tracer_overhead_handler(void *context, enum tracer_overhead_kind kind,
                                     struct range span);

/* Hands over the flushes and pauses that overlap the range, by kind and then by begin. An empty one
 * overlaps a range that holds its instant. Returns false if the handler stopped. */
bool tracer_overheads_overlapping(const struct index *index, uint32_t lane, struct range range,
                                  tracer_overhead_handler *handle, void *context);

/* Adds to each bin's `kinds` the TRACER_OVERHEAD_BIT of those that overlap it, at the cost of a
 * search per bin and kind. */
void tracer_overheads_mark_bins(const struct index *index, uint32_t lane, const struct bins *bins,
                                uint8_t *kinds);

#endif
