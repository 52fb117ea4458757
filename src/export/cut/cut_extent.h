/* How much of a run a selection holds. That decides what a cut must leave as it is. */
#ifndef TVIEW_EXPORT_CUT_CUT_EXTENT_H
#define TVIEW_EXPORT_CUT_CUT_EXTENT_H

#include "load/trace.h"
#include "model/selection.h"

struct cut_extent {
    bool is_whole; /* All times and ranks, and no filter. */
    /* The run was killed, and after the window the selected ranks do nothing but end. Calls that
     * stay open in any other cut would pass for a hang. */
    bool holds_kill;
    char *kill_note; /* Then the standstill's, which the caller takes over; else NULL. */
};

struct cut_extent cut_extent_of(const struct trace *trace, const struct selection *selection,
                                const cancel_token *cancel);

#endif
