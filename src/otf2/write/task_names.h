/* How records name a task, and new records that name it again. */
#ifndef TVIEW_OTF2_WRITE_TASK_NAMES_H
#define TVIEW_OTF2_WRITE_TASK_NAMES_H

#include "otf2/events/record.h"

struct task_name {
    bool is_legacy;
    uint64_t fields[3];
};

struct task_name task_name_of(const struct record *task_switch);
/* Of the implicit task, for a producer that names another task so. */
struct task_name implicit_task_name(struct task_name other);

/* Each returns a record that the caller frees. */
struct record record_task_create(const struct task_name *name);
struct record record_task_switch(const struct task_name *name);

#endif
