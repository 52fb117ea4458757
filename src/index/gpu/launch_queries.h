/* Finds launches by the time at which their kernels begin. */
#ifndef TVIEW_INDEX_GPU_LAUNCH_QUERIES_H
#define TVIEW_INDEX_GPU_LAUNCH_QUERIES_H

#include "index/query/query.h"

typedef void launch_handler(void *context, const struct message *launch);

/* Hands over the launches, by any thread of the rank, of the kernels that begin in the window and
 * that no filter hides. The handler must not use the query. */
void launches_in_window(struct query *query, const struct rank *rank, struct range window,
                        launch_handler *handle, void *context);

#endif
