#include "index/tasks/dependences.h"

#include <stdlib.h>

static void add_dependence(struct task_table *table, uint32_t task, uint32_t predecessor) {
    if (predecessor != task)
        array_push(&table->dependences, (struct dependence){task, predecessor});
}

/* A reader waits for the last writer. A writer waits for the readers since; without any, for that
 * writer.  */
static void add_access(struct accesses *accesses, uint64_t key, uint32_t task, bool writes,
                       struct task_table *table) {
    uint32_t latest = map_index(&accesses->latest, key);
    uint32_t writer = latest == NONE ? NONE : accesses->list.items[latest].writer;
    bool has_readers = latest != NONE && accesses->list.items[latest].is_read;
    if (writer != NONE && (!writes || !has_readers))
        add_dependence(table, task, writer);
    for (uint32_t reader = writes && has_readers ? latest : NONE; reader != NONE;
         reader = accesses->list.items[reader].earlier_read)
        add_dependence(table, task, accesses->list.items[reader].task);
    map_put(&accesses->latest, key, accesses->list.count);
    array_push(&accesses->list,
               (struct access){task, writes ? task : writer, has_readers ? latest : NONE, !writes});
}

static int compare_predecessors(const void *a, const void *b) {
    return COMPARE(((const struct dependence *)a)->predecessor,
                   ((const struct dependence *)b)->predecessor);
}

void accesses_add(struct accesses *accesses, uint64_t family, uint32_t task,
                  const dependence_items *items, struct task_table *table) {
    size_t first = table->dependences.count;
    array_each(item, items) {
        const uint64_t place[] = {family, item->address};
        add_access(accesses, hash_bytes(place, sizeof place, 0), task, item->writes, table);
    }
    if (table->dependences.count - first < 2)
        return;
    struct dependence *added = table->dependences.items + first;
    size_t count = table->dependences.count - first;
    qsort(added, count, sizeof *added, compare_predecessors);
    size_t distinct = 1;
    for (size_t i = 1; i < count; i++)
        if (added[i].predecessor != added[distinct - 1].predecessor)
            added[distinct++] = added[i];
    table->dependences.count = first + distinct;
}

void accesses_free(struct accesses *accesses) {
    array_free(&accesses->list);
    map_free(&accesses->latest);
}
