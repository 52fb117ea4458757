/* Calls inside a frame of PATH_MAX_DEPTH are folded into it. The stack then no longer tells which
 * leave ends that frame, so the first thread that needs to know reads the lane to find out. */
#ifndef TVIEW_INDEX_TREE_DEEP_CALLS_H
#define TVIEW_INDEX_TREE_DEEP_CALLS_H

#include "index/tree/stack_tracker.h"

/* Whether an enter or leave at PATH_MAX_DEPTH belongs to a folded call. Nothing is folded from a
 * lane's first task switch on, since each task has a stack of its own. */
bool event_is_folded(const struct stack_tracker *tracker, const struct batch *batch,
                     const struct event *event);

#endif
