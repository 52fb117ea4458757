/* Writes one lane of a cut: its calls from the steps, and its other records as edited. */
#ifndef TVIEW_EXPORT_CUT_CUT_LANE_H
#define TVIEW_EXPORT_CUT_CUT_LANE_H

#include "export/cut/task_editor.h"
#include "export/task_stacks.h"
#include "otf2/write/writer.h"

/* Both return how many events they wrote. The first is for a cut of everything, and mends nothing.
 */
uint64_t copy_lane(struct query *query, uint32_t lane, const struct edits *edits,
                   struct writer *writer);
uint64_t cut_lane(struct query *query, uint32_t lane, const struct edits *edits,
                  const struct task_editor *tasks, struct lane_stacks *stacks,
                  struct writer *writer);

#endif
