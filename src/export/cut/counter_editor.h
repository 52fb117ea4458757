/* Gives a rank's counters a sample at each edge of the window that lies between two of theirs. */
#ifndef TVIEW_EXPORT_CUT_COUNTER_EDITOR_H
#define TVIEW_EXPORT_CUT_COUNTER_EDITOR_H

#include "export/edits.h"

void edit_counters(struct edits *edits, struct query *query);

#endif
