/* The text of Trace Event JSON, one event a line. It keeps a buffer of its own, since a printf per
 * event would take most of an export's time. */
#ifndef TVIEW_EXPORT_PERFETTO_TRACE_EVENTS_H
#define TVIEW_EXPORT_PERFETTO_TRACE_EVENTS_H

#include "base/buffer.h"
#include "base/text/units.h"
#include "index/query/query.h"
#include "load/trace.h"

#include <stdio.h>
#include <string.h>

struct trace_events {
    FILE *out;
    int write_error; /* An errno value. */
    buffer pending;
    bool any_written;
    ticks zero;
    uint64_t ticks_per_second;
    int decimals;              /* Of a microsecond. */
    uint64_t units_per_second; /* A unit is the last decimal. */
};

/* A thread, as the text that names it in an event. */
typedef struct short_text track;

/* Threads are numbered as the lanes are; further ones from the number of lanes on. */
track track_of(const struct definitions *definitions, uint32_t rank, uint64_t thread);

static inline track track_of_lane(const struct definitions *definitions, uint32_t lane) {
    return track_of(definitions, rank_of(definitions, lane), lane);
}

struct trace_events events_begin(const struct trace *trace, FILE *out);
void events_finish(struct trace_events *events);

/* Starts an event. Add its other members, each after a comma, and then "}". */
void event_start(struct trace_events *events, char phase, const track *where, ticks time);
void event_add_number(struct trace_events *events, uint64_t number);

static inline void event_add(struct trace_events *events, const char *text) {
    size_t size = strlen(text);
    array_reserve(&events->pending, events->pending.count + size + 1);
    memcpy(events->pending.items + events->pending.count, text, size + 1);
    events->pending.count += size;
}

/* `what` is "process" or "thread". */
void events_name(struct trace_events *events, const char *what, const track *where,
                 const char *name, uint64_t order);

/* Writes a lane's counters as counter tracks, which hold each value until the next. */
void write_counter_tracks(struct trace_events *events, struct query *query, uint32_t lane,
                          struct range window);

/* The text as a JSON string. The caller frees it. */
char *json_string(const char *text);

#endif
