/* Edits a rank's point-to-point records, so that only the wanted messages remain, each with its
 * requests, and the records that have no partner in the source either. */
#ifndef TVIEW_EXPORT_MESSAGE_EDITOR_H
#define TVIEW_EXPORT_MESSAGE_EDITOR_H

#include "export/channels.h"
#include "export/postings.h"

struct message_editor {
    const struct definitions *definitions;
    const struct selection *selection;
    struct channels *channels;
    struct edits *edits;
    struct send_list *sends; /* By lane within the rank. */
    KEYED(struct pending_send) pending;
    struct postings receives;
    struct request_tracker tracker;
    const struct lane_event *record; /* The one that is being tracked. */
};

struct message_editor message_editor_new(const struct index *index,
                                         const struct selection *selection,
                                         struct channels *channels, struct edits *edits);
/* Takes a rank's EDITED_KINDS by time. Returns false unless the record is point-to-point. */
bool message_editor_add(struct message_editor *editor, const struct lane_event *record);
/* Returns false if the request is neither a receive's nor that of a send that stays. */
bool message_editor_add_test(struct message_editor *editor, uint64_t request, struct mark mark);
/* Frees the editor too. */
void message_editor_finish(struct message_editor *editor);

#endif
