/* Tasks keep their run times in a cut. To enter a suspended task's calls again at the window's
 * begin, or to leave them at its end, a lane switches to the task for no time, which adds a
 * fragment. */
#include "export/cut/task_editor.h"

#include "index/tasks/tasks.h"

struct named_task {
    struct task_name name;
    uint32_t task;  /* NONE in a free slot. */
    bool is_needed; /* Even once it is complete. */
};

struct task_thread {
    struct switch_reader switches;
    uint32_t running;
    bool needs_switches_back;
    bool names_implicit_task;
    struct task_name implicit;
};

bool needs_switches_back(const struct switch_list *switches, struct range window) {
    return switches && switches->count > 0 && switches->blocks.items[0].time < window.begin;
}

struct task_editor task_editor_new(const struct index *index, uint32_t rank, struct edits *edits) {
    struct task_editor editor = {.edits = edits,
                                 .table = index_tasks(index, rank),
                                 .threads = memory_new(edits->lane_count, sizeof *editor.threads)};
    for (uint32_t i = 0; i < edits->lane_count; i++) {
        const struct switch_list *switches = index_switches(index, edits->first_lane + i);
        editor.threads[i] = (struct task_thread){.switches.list = switches,
                                                 .running = NONE,
                                                 .needs_switches_back =
                                                     needs_switches_back(switches, edits->window)};
    }
    return editor;
}

static struct named_task *find_task(const struct task_editor *editor, uint32_t task) {
    uint32_t slot = map_index(&editor->slot_by_task, task);
    return slot == NONE ? NULL : &editor->slots.items[slot];
}

static void learn_name(struct task_editor *editor, struct task_thread *thread, uint32_t task) {
    struct task_name name = task_name_of(&editor->record);
    if (task == NONE) {
        thread->implicit = name;
        thread->names_implicit_task = true;
        return;
    }
    if (map_index(&editor->slot_by_task, task) != NONE)
        return;
    array_reserve(&editor->slots, editor->slots.count + 1);
    uint32_t slot = editor->free_slots.count > 0
                        ? editor->free_slots.items[--editor->free_slots.count]
                        : (uint32_t)editor->slots.count++;
    editor->slots.items[slot] = (struct named_task){name, task, false};
    map_put(&editor->slot_by_task, task, slot);
}

static void follow_completion(struct task_editor *editor, const struct task_thread *thread,
                              const struct task_switch *change) {
    ticks begin = editor->edits->window.begin;
    struct named_task *next = find_task(editor, change->task);
    if (next && change->time >= begin)
        next->is_needed |= thread->needs_switches_back;
    struct named_task *done = find_task(editor, thread->running);
    if (!done)
        return;
    ticks created = editor->table->tasks.items[done->task].created;
    if (change->time >= begin && (done->is_needed || created < begin || created == NO_TIME))
        return;
    array_push(&editor->free_slots, (uint32_t)map_remove(&editor->slot_by_task, done->task));
    done->task = NONE;
}

void task_editor_add(struct task_editor *editor, const struct lane_event *record) {
    struct task_thread *thread = &editor->threads[record->lane - editor->edits->first_lane];
    struct task_switch change;
    if (!event_switches_task(record->event->kind) ||
        record->event->time >= editor->edits->window.end ||
        !switch_read(&thread->switches, &change) || change.stays)
        return;
    if (change.completes)
        follow_completion(editor, thread, &change);
    if (record->event->kind == EVENT_TASK_SWITCH &&
        record_decode(&editor->record, record->batch, record->event))
        learn_name(editor, thread, change.task);
    thread->running = change.task;
}

void task_editor_finish(struct task_editor *editor, struct query *query) {
    array_each(named, &editor->slots) {
        if (named->task == NONE)
            continue;
        const struct task *task = &editor->table->tasks.items[named->task];
        if (task->creator == NONE || task->created >= editor->edits->window.begin)
            continue;
        position created = query_step_before(query, task->creator, task->created + 1);
        array_push(&edits_of(editor->edits, task->creator)->at_begin,
                   (struct addition){created, record_task_create(&named->name)});
    }
}

void task_editor_free(struct task_editor *editor) {
    free(editor->threads);
    array_free(&editor->slots);
    array_free(&editor->free_slots);
    map_free(&editor->slot_by_task);
    record_free(&editor->record);
}

/* A lane may never have switched to it yet. */
static struct task_name implicit_name(const struct task_editor *editor, uint32_t lane) {
    const struct task_thread *thread = &editor->threads[lane - editor->edits->first_lane];
    if (thread->names_implicit_task || editor->slots.count == 0)
        return thread->implicit;
    return implicit_task_name(editor->slots.items[0].name);
}

struct record task_editor_switch(const struct task_editor *editor, uint32_t lane, uint32_t task) {
    uint32_t slot = map_index(&editor->slot_by_task, task);
    struct task_name name =
        slot == NONE ? implicit_name(editor, lane) : editor->slots.items[slot].name;
    return record_task_switch(&name);
}
