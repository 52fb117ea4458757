/* Which kinds of data a trace holds, so that the viewer offers only charts that can have rows. */
#ifndef TVIEW_ANALYSIS_CONTENTS_H
#define TVIEW_ANALYSIS_CONTENTS_H

#include "load/trace.h"

enum content {
    HAS_CALLS = 1 << 0,
    HAS_UNSAMPLED_CALLS = 1 << 1,
    HAS_SEVERAL_LANES = 1 << 2, /* Several have calls, so one can wait for another. */
    HAS_SENDS = 1 << 3,
    HAS_MATCHED_MESSAGES = 1 << 4,
    HAS_COLLECTIVES = 1 << 5,
    HAS_TRANSFERS = 1 << 6,
    HAS_THREADS = 1 << 7, /* More than one in some process. */
    HAS_LOCKS = 1 << 8,
    HAS_TASKS = 1 << 9,
    HAS_STREAMS = 1 << 10,
    HAS_COUNTERS = 1 << 11,
    HAS_IO = 1 << 12,
    HAS_DATAFLOW = 1 << 13,
    HAS_STANDSTILL = 1 << 14,
    HAS_SECOND_RUN = 1 << 15, /* Set by the caller that shows two. */
};

/* Returns the bits of enum content, whatever the window and the filters. It reads the root of each
 * lane's tree, and decodes events only in a small trace. While the trace loads, the answer
 * grows. */
unsigned trace_contents(const struct trace *trace);

#endif
