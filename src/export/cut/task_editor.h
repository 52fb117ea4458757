/* Learns the names of the tasks that a cut must switch to, and creates again those that are alive
 * at the window's begin. */
#ifndef TVIEW_EXPORT_CUT_TASK_EDITOR_H
#define TVIEW_EXPORT_CUT_TASK_EDITOR_H

#include "export/edits.h"
#include "otf2/write/task_names.h"

struct named_task;
struct task_thread;

struct task_editor {
    struct edits *edits;
    const struct task_table *table;
    struct task_thread *threads;
    ARRAY(struct named_task) slots;
    index_array free_slots;
    struct map slot_by_task;
    struct record record;
};

struct task_editor task_editor_new(const struct index *index, uint32_t rank, struct edits *edits);
/* Takes a rank's EDITED_KINDS by time. */
void task_editor_add(struct task_editor *editor, const struct lane_event *record);
void task_editor_finish(struct task_editor *editor, struct query *query);
void task_editor_free(struct task_editor *editor);

/* The task may be NONE, for the lane's implicit one. The caller frees the record. */
struct record task_editor_switch(const struct task_editor *editor, uint32_t lane, uint32_t task);

/* Which task goes on after a complete depends on the lane's earlier switches. A cut that lacks some
 * of them must say so. */
bool needs_switches_back(const struct switch_list *switches, struct range window);

#endif
