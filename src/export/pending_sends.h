/* The sends from before a window that were never received. A hang may wait for them, so its cut
 * sends them again at the window's begin: to each peer, a lane's last blocking and last
 * non-blocking one. */
#ifndef TVIEW_EXPORT_PENDING_SENDS_H
#define TVIEW_EXPORT_PENDING_SENDS_H

#include "export/edits.h"

struct pending_send;

/* A zeroed one is empty. */
struct pending_sends {
    ARRAY(struct pending_send) list;
    struct map by_peer;
};

/* Returns the send's place in the list, which a later one to the same peer takes over. */
uint32_t pending_sends_add(struct pending_sends *sends, const struct message_event *send,
                           const struct lane_event *record);
/* The record at `mark` has ended the request of a send that got this place. */
void pending_sends_close(struct pending_sends *sends, uint32_t place, uint64_t request,
                         struct mark mark);
/* Adds them to the edits, and frees them. */
void pending_sends_finish(struct pending_sends *sends, struct edits *edits);

#endif
