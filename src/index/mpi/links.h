/* What leads from one lane to another, apart from MPI messages. Links are packed and queried as
 * messages are, in lists of their own. There are none until the index is complete. */
#ifndef TVIEW_INDEX_MPI_LINKS_H
#define TVIEW_INDEX_MPI_LINKS_H

#include "index/tree/index.h"

enum link_class { LINKS_ONE_SIDED, LINKS_COPY, LINKS_LAUNCH, LINK_CLASSES };

/* A link is a struct message of the lane that recorded it. `tag` is its kind, `receiver` the other
 * lane, and it lasts from `sent` to `received`; it is not `matched` if its end is unknown.
 *
 *   kind             sender       receiver     sent, received                `communicator`
 *   put, get, atomic the origin   the target   start, completion             the window's
 *   copy             the stream   host/stream  start, end                    the copy's region
 *     or, if a thread recorded it: that thread, and the stream
 *   launch           host thread  the stream   the call's and kernel's begin the kernel's region */
enum link_kind {
    LINK_PUT,
    LINK_GET,
    LINK_ATOMIC,
    LINK_COPY_TO_DEVICE,
    LINK_COPY_TO_HOST,
    LINK_COPY_ON_DEVICE,
    LINK_LAUNCH,
    LINK_KINDS
};
extern const char *const link_kind_names[LINK_KINDS];

/* Whether the data flows from `receiver` to `sender`. A copy stays within a rank, whose threads
 * come before its streams. */
static inline bool link_flows_back(const struct message *link) {
    enum link_kind inward = link->sender < link->receiver ? LINK_COPY_TO_HOST : LINK_COPY_TO_DEVICE;
    return link->tag == LINK_GET || link->tag == inward;
}

const struct message_list *index_links(const struct index *index, uint32_t lane,
                                       enum link_class which);

/* For the steps of index_build: the lane's list, to be filled by a message_writer. Jobs for
 * different lanes may run at once. */
struct message_list *index_links_to_fill(struct index *index, uint32_t lane, enum link_class which);
void links_free(struct message_list *lists);

#endif
