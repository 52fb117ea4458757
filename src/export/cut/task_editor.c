/* Tasks keep their run times in a cut. To enter a suspended task's calls again at the window's
 * begin, or to leave them at its end, a lane switches to the task for no time, which adds a
 * fragment. */
#include "export/cut/task_editor.h"

#include "index/tasks/task_calls.h"

struct named_task {
    struct task_name name;
    uint32_t task;  /* NONE in a free slot. */
    bool is_needed; /* Even once it is complete. */
};

struct task_editor task_editor_new(const struct index *index, struct edits *edits) {
    struct task_editor editor = {.edits = edits,
                                 .table = index_tasks(index, edits->rank),
                                 .threads = memory_new(edits->lane_count, sizeof *editor.threads)};
    for (uint32_t i = 0; i < edits->lane_count; i++) {
        const struct switch_list *switches = index_switches(index, edits->first_lane + i);
        bool has_earlier =
            switches && switches->count > 0 && switches->blocks.items[0].time < edits->window.begin;
        editor.threads[i] = (struct task_thread){
            .switches.list = switches, .running = NONE, .needs_switches_back = has_earlier};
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
    struct task_thread *thread = task_thread_of(editor, record->lane);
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

struct edge_stack *edge_stack_of(edge_stacks *stacks, uint32_t task) {
    return keyed_at(stacks, task, (struct edge_stack){task, PATH_ROOT, 0});
}

static uint64_t key_of(position step, uint32_t task) {
    const uint64_t words[] = {step, task};
    return hash_bytes(words, sizeof words, 0);
}

uint32_t calls_left_out(const struct task_thread *thread, position step, uint32_t task) {
    uint32_t count = map_index(&thread->left_out, key_of(step, task));
    return count == NONE ? 0 : count;
}

/* Calls come as they end, so the first of a stack is its innermost. */
static bool note_call(void *context, const struct task_call *call) {
    const struct task_editor *editor = context;
    struct task_thread *last = task_thread_of(editor, call->last_lane);
    if (ends_as_window_begins(call, editor->edits->window)) {
        map_put(&last->left_out, key_of(call->leave, call->task),
                calls_left_out(last, call->leave, call->task) + 1U);
        return true;
    }
    if (call->began_earlier) {
        struct task_thread *first = task_thread_of(editor, call->listed.lane);
        struct edge_stack *stack = edge_stack_of(&first->at_begin, call->task);
        if (stack->path == PATH_ROOT)
            stack->path = call->listed.path;
    }
    if (call->leave != NO_POSITION)
        return true;
    if (call->task != NONE && call->suspension != NO_POSITION &&
        map_index(&editor->resumed_later, call->task) == NONE) {
        map_put(&last->final_switches, call->suspension, true);
    } else {
        struct edge_stack *stack = edge_stack_of(&last->at_end, call->task);
        if (stack->open++ == 0)
            stack->path = call->listed.path;
    }
    return true;
}

static void note_mismatch(void *editor, uint32_t lane, position step, uint32_t held) {
    map_put(&task_thread_of(editor, lane)->held_by_switch, step, held);
}

static void note_resumed(void *tasks, uint32_t task, uint32_t path, position resumption) {
    (void)path, (void)resumption;
    map_put(tasks, task, true);
}

void task_editor_find_stacks(struct task_editor *editor, struct query *query) {
    const struct edits *edits = editor->edits;
    rank_each_lane(lane, edits)
        tasks_suspended_at(query, lane, edits->window.end - 1, note_resumed,
                           &editor->resumed_later);
    task_calls_follow(query->index, edits->rank, edits->window,
                      &(struct task_follower){note_call, note_mismatch, editor}, query->cancel);
}

void task_editor_free(struct task_editor *editor) {
    rank_each_lane(lane, editor->edits) {
        struct task_thread *thread = task_thread_of(editor, lane);
        keyed_free(&thread->at_begin);
        keyed_free(&thread->at_end);
        map_free(&thread->left_out);
        map_free(&thread->final_switches);
        map_free(&thread->held_by_switch);
    }
    map_free(&editor->resumed_later);
    free(editor->threads);
    array_free(&editor->slots);
    array_free(&editor->free_slots);
    map_free(&editor->slot_by_task);
    record_free(&editor->record);
}

/* A lane that has not switched to its implicit task yet gets a made-up name for it. */
static struct task_name implicit_name(const struct task_editor *editor, uint32_t lane) {
    const struct task_thread *thread = task_thread_of(editor, lane);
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
