/* Pairs puts, gets and atomics with their completions. */
#ifndef TVIEW_INDEX_MPI_ONE_SIDED_H
#define TVIEW_INDEX_MPI_ONE_SIDED_H

#include "index/query/query.h"

#define ONE_SIDED_KINDS                                                                            \
    (kind_bit(EVENT_TRANSFER_BEGIN) | kind_bit(EVENT_TRANSFER_END) | kind_bit(EVENT_ATOMIC))

/* Fills a message list with the LINKS_ONE_SIDED of each of the rank's lanes. */
void one_sided_link(struct query *query, uint32_t rank, void *lists);

#endif
