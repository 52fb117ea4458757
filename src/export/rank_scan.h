/* Reads a process's records from its start, with its threads merged by time as index/tree/build.h
 * merges them. Calls and counters are left out. */
#ifndef TVIEW_EXPORT_RANK_SCAN_H
#define TVIEW_EXPORT_RANK_SCAN_H

#include "index/query/query.h"

/* Where a record stands. */
struct mark {
    ticks time;
    position position;
    uint32_t lane;
};

typedef ARRAY(struct mark) mark_array;

struct scanned {
    struct mark mark;
    const struct batch *batch;
    const struct event *event;
};

/* Returns false to stop. */
typedef bool scan_handler(void *context, const struct scanned *record);

void rank_scan(struct index *index, uint32_t rank, const cancel_token *cancel, scan_handler *handle,
               void *context);

#endif
