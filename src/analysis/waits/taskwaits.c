/* All the time in a taskwait is a wait. Its partner is the thread that completes the
 * next child. */
#include "analysis/waits/sync_calls.h"
#include "base/search.h"
#include "index/tasks/tasks.h"

/* The completion of a task that another thread took from its creator. */
struct completion {
    uint64_t family;
    ticks time;
    ticks created;
    uint32_t lane;
};

struct taskwaits {
    const struct wait_search *search;
    const struct task_table *table;
    ARRAY(struct completion) completions; /* By family, then by time. */
    struct map yet_to_wait;               /* The families whose open call has not waited so far. */
};

static uint64_t family_of(uint32_t parent, uint32_t lane) {
    return parent == NONE ? map_pair(1, lane) : parent;
}

static bool note_fragment(void *context, const struct fragment *fragment) {
    struct taskwaits *taskwaits = context;
    const struct task *task = &taskwaits->table->tasks.items[fragment->task];
    if (fragment->completes && task->creator != NONE && task->creator != fragment->lane)
        array_push(&taskwaits->completions,
                   (struct completion){family_of(task->parent, task->creator), fragment->span.end,
                                       task->created, fragment->lane});
    return !cancelled(taskwaits->search->cancel);
}

static int compare_completions(const void *left, const void *right) {
    const struct completion *a = left;
    const struct completion *b = right;
    if (a->family != b->family)
        return COMPARE(a->family, b->family);
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->lane, b->lane);
}

struct taskwaits *taskwaits_new(const struct wait_search *search, uint32_t rank) {
    struct taskwaits *taskwaits = memory_new(1, sizeof *taskwaits);
    taskwaits->search = search;
    taskwaits->table = index_tasks(search->index, rank);
    if (taskwaits->table->tasks.count > 0)
        fragments_from(search->index, rank, 0, note_fragment, taskwaits);
    array_sort(&taskwaits->completions, compare_completions);
    return taskwaits;
}

void taskwaits_free(struct taskwaits *taskwaits) {
    array_free(&taskwaits->completions);
    map_free(&taskwaits->yet_to_wait);
    free(taskwaits);
}

/* A child that is alive at this time, and of those the first to complete; or NULL. */
static const struct completion *next_child(const struct taskwaits *taskwaits, uint64_t family,
                                           ticks time) {
    const struct completion key = {family, time, 0, NONE};
    size_t low = count_while(i, taskwaits->completions.count,
                             compare_completions(&taskwaits->completions.items[i], &key) < 0);
    if (low == taskwaits->completions.count)
        return NULL;
    const struct completion *next = &taskwaits->completions.items[low];
    return next->family == family && next->created <= time ? next : NULL;
}

void taskwaits_add(struct taskwaits *taskwaits, const struct sync_call *sync) {
    uint64_t family = family_of(sync->task, sync->lane);
    bool is_first = map_remove(&taskwaits->yet_to_wait, family) != MAP_ABSENT || sync->begins_call;
    if (is_first && range_length(sync->span) == 0)
        map_put(&taskwaits->yet_to_wait, family, 0);
    for (ticks time = sync->span.begin; time < sync->span.end; is_first = false) {
        const struct completion *child = next_child(taskwaits, family, time);
        struct range span = {time, child ? SMALLER(child->time, sync->span.end) : sync->span.end};
        uint32_t partner = child && child->lane != sync->lane ? child->lane : NONE;
        struct wait wait = wait_of(span, partner, sync->path, WAIT_OMP_TASKWAIT);
        wait.continues = !is_first;
        add_wait(taskwaits->search, sync->lane, wait);
        time = span.end;
    }
}
