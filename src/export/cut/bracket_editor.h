/* Edits a rank's other paired records. What the window's begin cuts is opened again, and what its
 * end cuts is closed. But a transfer that began earlier is dropped, and a resource stays open. */
#ifndef TVIEW_EXPORT_CUT_BRACKET_EDITOR_H
#define TVIEW_EXPORT_CUT_BRACKET_EDITOR_H

#include "export/edits.h"
#include "otf2/write/writer.h"

struct open_bracket;

/* Start zeroed, and set the first three. */
struct bracket_editor {
    const struct index *index;
    struct edits *edits;
    struct writer *writer;
    bool window_reached;
    size_t awaited;            /* Open operations that began before the window's end. */
    bool operation_followable; /* One that a record may follow has been closed in the window. */
    struct record record;
    struct map by_key;
    ARRAY(struct open_bracket) slots;
    index_array free_slots;
};

/* Takes a rank's EDITED_KINDS by time. */
void bracket_editor_add(struct bracket_editor *editor, const struct lane_event *record);
/* Frees the editor too. */
void bracket_editor_finish(struct bracket_editor *editor, struct query *query);

#endif
