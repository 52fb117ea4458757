/* A link leads from one lane to another, like an MPI message, and is packed and queried like one.
 * Each class of links is a side table. An index file stores them all. */
#ifndef TVIEW_INDEX_MPI_LINKS_H
#define TVIEW_INDEX_MPI_LINKS_H

#include "index/query/side_tables.h"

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

/* Builds the ranks' links of one class ahead, in parallel; see side_table_prepare. */
void links_prepare(struct index *index, enum link_class which, const struct rank_set *ranks,
                   unsigned threads, const cancel_token *cancel);
/* Prepares all links, as an index file needs them. */
void links_prepare_all(struct index *index, unsigned threads, const cancel_token *cancel);

/* The rest is for building. These three fill a message list for each of a rank's lanes. */
void one_sided_link(struct query *query, uint32_t rank, void *lists);
void copies_link(struct query *query, uint32_t rank, void *lists);
void launches_link(struct query *query, uint32_t rank, void *lists);

#define TRANSFER_KINDS (kind_bit(EVENT_TRANSFER_BEGIN) | kind_bit(EVENT_TRANSFER_END))
#define ONE_SIDED_KINDS (TRANSFER_KINDS | kind_bit(EVENT_ATOMIC))

/* Packs a lane's links as they begin, and adds their ends last. Start zeroed; set the list. */
struct link_writer {
    struct message_writer begins;
    ARRAY(ticks) ends; /* By a link's number; NO_TIME until the caller sets it. */
};

/* Returns the link's number. */
uint64_t link_writer_begin(struct link_writer *writer, const struct definitions *definitions,
                           struct message link);
void link_writer_finish(struct link_writer *writer, const struct definitions *definitions);

#endif
