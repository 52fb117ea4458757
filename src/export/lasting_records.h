/* Moves single records to the window's edge whose effect lies in it: the tracer's flushes and
 * pauses, and the ending of a rank that hangs. */
#ifndef TVIEW_EXPORT_LASTING_RECORDS_H
#define TVIEW_EXPORT_LASTING_RECORDS_H

#include "export/edits.h"

/* Start zeroed, and set the first two. */
struct lasting_records {
    struct edits *edits;
    bool holds_kill;
    bool is_off;
    struct mark turned_off;
    struct record off;
    bool has_program_begin;
    struct record program_begin;
};

/* Takes a rank's EDITED_KINDS by time. */
void lasting_records_add(struct lasting_records *lasting, const struct lane_event *record);
/* Comes after the editor of messages has finished. */
void lasting_records_finish(struct lasting_records *lasting, struct query *query);

#endif
