/* Pairs the begins and ends of copies to, from and on devices. */
#ifndef TVIEW_INDEX_GPU_COPIES_H
#define TVIEW_INDEX_GPU_COPIES_H

#include "index/query/query.h"

#define COPY_KINDS (kind_bit(EVENT_TRANSFER_BEGIN) | kind_bit(EVENT_TRANSFER_END))

/* Fills a message list with the LINKS_COPY of each of the rank's lanes. */
void copies_link(struct query *query, uint32_t rank, void *lists);

#endif
