/* A lane's counters as Trace Event counter tracks, which hold each value until the next. */
#ifndef TVIEW_EXPORT_PERFETTO_COUNTER_TRACKS_H
#define TVIEW_EXPORT_PERFETTO_COUNTER_TRACKS_H

#include "export/perfetto/trace_events.h"
#include "index/query/query.h"

void write_counter_tracks(struct trace_events *events, struct query *query, uint32_t lane,
                          struct range window);

#endif
