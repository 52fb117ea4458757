/* Like lane_walk, for a lane that switches tasks: an interrupted call is begun once and ended once,
 * and is only suspended and resumed in between. It hands over the edits' additions too, since a
 * team must begin and end in the right task. */
#ifndef TVIEW_EXPORT_TASK_WALK_H
#define TVIEW_EXPORT_TASK_WALK_H

#include "export/cut/task_editor.h"
#include "export/lane_walk.h"
#include "export/task_stacks.h"

/* Uses up the lane's stacks. */
void task_walk(struct query *query, uint32_t lane, const struct task_editor *editor,
               struct lane_stacks *stacks, bool stays_open, change_handler *handle, void *context);

#endif
