/* Edits a rank's collectives, so that each stays on all selected members or on none. Readers take
 * the k-th on a communicator to be one operation, so a single one too many would shift all the
 * rest. */
#ifndef TVIEW_EXPORT_CUT_COLLECTIVE_EDITOR_H
#define TVIEW_EXPORT_CUT_COLLECTIVE_EDITOR_H

#include "export/postings.h"
#include "load/trace.h"
#include "model/selection.h"

/* The collectives of one communicator or RMA window. */
struct circle {
    uint64_t key;
    uint64_t count;
    uint64_t first; /* From here up to `end`, they lie within the window. */
    uint64_t end;
};

struct circles {
    struct map by_key;
    ARRAY(struct circle) all;
};

/* Reads all selected ranks, to find the collectives that lie within the window on each. */
struct circles circles_survey(const struct trace *trace, const struct selection *selection,
                              const cancel_token *cancel);
void circles_free(struct circles *circles);

/* Start zeroed, and set the first four. */
struct collective_editor {
    const struct definitions *definitions;
    struct range window;
    const struct circles *survey; /* These two are NULL while it is being made. */
    struct edits *edits;
    struct circles own;
    struct postings started;
    struct request_tracker tracker;
    const struct lane_event *scanned; /* The record that is being tracked, and its fields. */
    struct record record;
};

/* These work as in export/message_editor.h. */
bool collective_editor_add(struct collective_editor *editor, const struct lane_event *record);
bool collective_editor_add_test(struct collective_editor *editor, uint64_t request,
                                struct mark mark);
bool collective_editor_waits(const struct collective_editor *editor);
void collective_editor_finish(struct collective_editor *editor);

#endif
