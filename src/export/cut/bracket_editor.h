/* Edits a rank's other paired records. Operations that an edge cuts are dropped. States and
 * resources are opened again at the window's begin, and states are closed at its end. */
#ifndef TVIEW_EXPORT_CUT_BRACKET_EDITOR_H
#define TVIEW_EXPORT_CUT_BRACKET_EDITOR_H

#include "export/edits.h"

struct open_bracket;

/* Start zeroed, and set the first two. */
struct bracket_editor {
    const struct index *index;
    struct edits *edits;
    bool window_reached;
    bool operation_followable; /* One that a record may follow has been closed in the window. */
    struct record record;
    struct map by_key;
    ARRAY(struct open_bracket) slots;
    index_array free_slots;
};

/* Takes a rank's EDITED_KINDS by time. */
void bracket_editor_add(struct bracket_editor *editor, const struct lane_event *record);
/* Frees the editor too. */
void bracket_editor_finish(struct bracket_editor *editor);

#endif
