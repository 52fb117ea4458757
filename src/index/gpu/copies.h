/* Pairs the begins and ends of copies to, from and on devices. */
#ifndef TVIEW_INDEX_GPU_COPIES_H
#define TVIEW_INDEX_GPU_COPIES_H

#include "index/query/query.h"

/* Fills the lane's LINKS_COPY, if it recorded any copy. */
void copies_link(struct query *query, uint32_t lane);

#endif
