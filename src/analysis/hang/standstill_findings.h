/* A standstill in a few plain sentences. */
#ifndef TVIEW_ANALYSIS_HANG_STANDSTILL_FINDINGS_H
#define TVIEW_ANALYSIS_HANG_STANDSTILL_FINDINGS_H

#include "base/buffer.h"
#include "load/trace.h"

struct standstill_finding {
    char *title; /* Both are whole sentences, and may hold any bytes from the trace's names. */
    char *explanation;
    uint32_t lane; /* Where to go. */
    struct range span;
    ticks still;  /* The longest that one of its ranks stood still before the trace's last event. */
    size_t ranks; /* How many it tells of. */
};

typedef ARRAY(struct standstill_finding) standstill_findings;

/* At most five, the most telling first. None if the run ended normally or while it made progress,
 * or if cancelled. For a killed run it sets `halt` to when the last rank stopped, or to the kill.
 */
standstill_findings standstill_findings_new(const struct trace *trace, ticks *halt,
                                            const cancel_token *cancel);
void standstill_findings_free(standstill_findings *findings);

/* Adds lines for a run that was ended while it made progress, and so has no findings here. */
void note_kill_in_progress(const struct trace *trace, const cancel_token *cancel, buffer *text);

#endif
