#include "export/task_stacks.h"

#include "index/tasks/task_calls.h"
#include "index/tasks/tasks.h"

struct task_search {
    struct range window;
    uint32_t first_lane;
    struct lane_stacks *lanes;
    struct map resumed_later; /* The tasks that are suspended at the window's end, and go on. */
};

struct edge_stack *edge_stack_of(struct edge_stacks *stacks, uint32_t task) {
    if (map_add(&stacks->by_task, task, stacks->list.count))
        array_push(&stacks->list, (struct edge_stack){task, PATH_ROOT, 0});
    return &stacks->list.items[map_index(&stacks->by_task, task)];
}

static uint64_t key_of(position step, uint32_t task) {
    const uint64_t words[] = {step, task};
    return hash_bytes(words, sizeof words, 0);
}

uint32_t calls_left_out(const struct lane_stacks *stacks, position step, uint32_t task) {
    uint32_t count = map_index(&stacks->left_out, key_of(step, task));
    return count == NONE ? 0 : count;
}

/* Calls come as they end, so the first of a stack is its innermost. */
static bool note_call(void *context, const struct task_call *call) {
    const struct task_search *survey = context;
    struct lane_stacks *last = &survey->lanes[call->last_lane - survey->first_lane];
    if (ends_as_window_begins(call, survey->window)) {
        map_put(&last->left_out, key_of(call->leave, call->task),
                calls_left_out(last, call->leave, call->task) + 1U);
        return true;
    }
    if (call->began_earlier) {
        struct lane_stacks *first = &survey->lanes[call->listed.lane - survey->first_lane];
        struct edge_stack *stack = edge_stack_of(&first->at_begin, call->task);
        if (stack->path == PATH_ROOT)
            stack->path = call->listed.path;
    }
    if (call->leave != NO_POSITION)
        return true;
    if (call->task != NONE && call->suspension != NO_POSITION &&
        map_index(&survey->resumed_later, call->task) == NONE) {
        map_put(&last->final_switches, call->suspension, true);
    } else {
        struct edge_stack *stack = edge_stack_of(&last->at_end, call->task);
        if (stack->open++ == 0)
            stack->path = call->listed.path;
    }
    return true;
}

static void note_mismatch(void *context, uint32_t lane, position step, uint32_t held) {
    const struct task_search *survey = context;
    map_put(&survey->lanes[lane - survey->first_lane].held_by_switch, step, held);
}

static void note_resumed(void *tasks, uint32_t task, uint32_t path, position resumption) {
    (void)path, (void)resumption;
    map_put(tasks, task, true);
}

struct lane_stacks *task_stacks_new(struct index *index, uint32_t rank, struct range window,
                                    const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct task_search survey = {.window = window,
                                 .first_lane = process->first_lane,
                                 .lanes = memory_new(process->lane_count, sizeof *survey.lanes)};
    struct query *query = query_open(index, cancel);
    for (uint32_t i = 0; i < process->lane_count; i++)
        tasks_suspended_at(query, process->first_lane + i, window.end - 1, note_resumed,
                           &survey.resumed_later);
    query_close(query);
    task_calls_follow(index, rank, window,
                      &(struct task_follower){note_call, note_mismatch, &survey}, cancel);
    map_free(&survey.resumed_later);
    return survey.lanes;
}

static void edge_stacks_free(struct edge_stacks *stacks) {
    array_free(&stacks->list);
    map_free(&stacks->by_task);
}

void task_stacks_free(struct lane_stacks *stacks, uint32_t lane_count) {
    for (struct lane_stacks *lane = stacks; lane < stacks + lane_count; lane++) {
        edge_stacks_free(&lane->at_begin);
        edge_stacks_free(&lane->at_end);
        map_free(&lane->left_out);
        map_free(&lane->final_switches);
        map_free(&lane->held_by_switch);
    }
    free(stacks);
}
