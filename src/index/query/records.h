/* Finds the events of some kinds, and decodes only the leaves that have any. */
#ifndef TVIEW_INDEX_QUERY_RECORDS_H
#define TVIEW_INDEX_QUERY_RECORDS_H

#include "index/query/query.h"

/* Returns false to stop. It must not use the query. */
typedef bool record_handler(void *context, const struct decoded_leaf *decoded, size_t step);

/* Hands over the events in the window whose kind is in `kinds`, in order. The tree does not know
 * where enters, leaves and messages are, so those cannot be asked for. */
void records_in_window(struct query *query, uint32_t lane, struct range window, kind_mask kinds,
                       record_handler *handle, void *context);

/* The kinds that a lane has, apart from those. */
kind_mask tree_kinds(const struct tree *tree);

#endif
