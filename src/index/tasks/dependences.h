/* Works out which sibling tasks wait for which, from their depend clauses, by OpenMP's rules. */
#ifndef TVIEW_INDEX_TASKS_DEPENDENCES_H
#define TVIEW_INDEX_TASKS_DEPENDENCES_H

#include "index/tasks/tasks.h"
#include "otf2/events/task_records.h"

struct access {
    uint32_t task;
    uint32_t writer;       /* The last task to write the address, this one included; or NONE. */
    uint32_t earlier_read; /* The access before, if that is a read; else NONE. */
    bool is_read;
};

/* The accesses of the tasks so far. A zeroed struct is empty. */
struct accesses {
    ARRAY(struct access) list;
    struct map latest;
};

/* Adds a task's dependences, in order of creation. `family` is the same for siblings. */
void accesses_add(struct accesses *accesses, uint64_t family, uint32_t task,
                  const dependence_items *items, struct task_table *table);
void accesses_free(struct accesses *accesses);

#endif
