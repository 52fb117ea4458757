/* The place in the source where one lane spends more time in a call path than another. */
#ifndef TVIEW_ANALYSIS_FINDINGS_SOURCES_H
#define TVIEW_ANALYSIS_FINDINGS_SOURCES_H

#include "load/trace.h"

struct source_question {
    uint32_t path;
    uint32_t lane;
    uint32_t other_lane; /* Or NONE. */
    struct range window;
    ticks moment; /* In a long window, only the part around this time is read. */
};

/* Appends "FILE:LINE" to `line`, if the trace has one: of the call, else of the function, else of
 * the call that follows the code. Appends to `words` what may follow the path's name. */
void find_source(const struct trace *trace, struct source_question question, buffer *line,
                 buffer *words);

#endif
