#include "tests/support/reference/reference_stack.h"

#include "tests/support/check.h"

static uint32_t name_of(const struct reference_stack *stack, uint64_t region) {
    uint32_t name = map_index(&stack->definitions->name_by_region, region);
    check(name != NONE);
    return name;
}

static struct reference_frame frame_at(const struct reference_stack *stack, uint32_t frame) {
    return stack->lane->frames.items[frame];
}

static void push(struct reference_stack *stack, uint32_t call) {
    struct reference_frame frame = {call, stack->frame, frame_at(stack, stack->frame).depth + 1};
    stack->frame = (uint32_t)stack->lane->frames.count;
    array_push(&stack->lane->frames, frame);
}

static void enter(struct reference_stack *stack, uint32_t name) {
    push(stack, (uint32_t)stack->lane->calls.count);
    array_push(
        &stack->lane->calls,
        (struct reference_call){{stack->time, stack->time}, name, stack->frame, 0, stack->task});
}

static void unwind_to(struct reference_stack *stack, uint32_t depth) {
    while (frame_at(stack, stack->frame).depth > depth) {
        reference_call_in(stack->lane, stack->frame)->span.end = stack->time;
        stack->frame = frame_at(stack, stack->frame).outer;
    }
}

/* Ends one call, while those that began after it go on. */
static void take_out(struct reference_stack *stack, uint32_t frame) {
    index_array later = {0};
    for (; stack->frame != frame; stack->frame = frame_at(stack, stack->frame).outer)
        array_push(&later, frame_at(stack, stack->frame).call);
    unwind_to(stack, frame_at(stack, frame).depth - 1);
    while (later.count > 0)
        push(stack, later.items[--later.count]);
    array_free(&later);
}

static void leave(struct reference_stack *stack, uint32_t name) {
    struct reference_lane *lane = stack->lane;
    uint32_t frame = stack->frame;
    while (frame != 0 && reference_call_in(lane, frame)->name != name)
        frame = frame_at(stack, frame).outer;
    if (frame == 0) {
        lane->stray_leaves++;
    } else if (lane->location.is_gpu) {
        take_out(stack, frame);
    } else {
        lane->missing_leaves += frame_at(stack, stack->frame).depth - frame_at(stack, frame).depth;
        unwind_to(stack, frame_at(stack, frame).depth - 1);
    }
}

static void end_oldest_copy(struct reference_stack *stack) {
    uint32_t oldest = 0;
    for (uint32_t frame = stack->frame; frame != 0; frame = frame_at(stack, frame).outer)
        if (reference_call_in(stack->lane, frame)->name == NONE)
            oldest = frame;
    if (oldest != 0)
        take_out(stack, oldest);
}

static void go_to_context(struct reference_stack *stack, uint32_t context,
                          uint64_t unwind_distance) {
    index_array wanted = {0}; /* Both have the innermost name first. */
    index_array open = {0};
    while (context != NONE) {
        uint64_t node = map_get(&stack->definitions->context_by_id, context);
        array_push(&wanted, name_of(stack, node >> 32));
        context = (uint32_t)node;
    }
    for (uint32_t frame = stack->frame; frame != 0; frame = frame_at(stack, frame).outer)
        array_push(&open, reference_call_in(stack->lane, frame)->name);
    uint32_t kept = 0;
    while (wanted.count > 0 && wanted.count >= unwind_distance && open.count > 0 &&
           *array_last(&open) == *array_last(&wanted)) {
        kept++;
        open.count--;
        wanted.count--;
    }
    unwind_to(stack, kept);
    while (wanted.count > 0)
        enter(stack, wanted.items[--wanted.count]);
    array_free(&wanted);
    array_free(&open);
}

static void run_task(struct reference_stack *stack, uint32_t task) {
    struct reference_task *tasks = stack->lane->tasks.items;
    array_last(&tasks[stack->task].fragments)->end = stack->time;
    tasks[stack->task].frame = stack->frame;
    array_push(&tasks[task].fragments, (struct range){stack->time, UINT64_MAX});
    stack->frame = tasks[task].frame;
    stack->task = task;
}

/* In the real archives tasks nest like calls, so a switch starts one or returns to the one before.
 * Generations are not unique among threads, but a task runs its own children before it returns. */
static void switch_task(struct reference_stack *stack, uint64_t generation) {
    struct reference_lane *lane = stack->lane;
    uint32_t before = lane->tasks.items[stack->task].before;
    bool is_child = map_get(&stack->creator_by_generation, generation) == stack->task;
    if (!is_child && lane->tasks.items[before].generation == generation) {
        run_task(stack, before);
        return;
    }
    map_remove(&stack->creator_by_generation, generation);
    array_push(&lane->tasks,
               (struct reference_task){.generation = generation, .before = stack->task});
    run_task(stack, (uint32_t)lane->tasks.count - 1);
}

static void follow_tasks(struct reference_stack *stack, const struct oracle_event *event) {
    if (event_is(event, "ThreadTaskCreate")) {
        stack->lane->task_creates++;
        map_put(&stack->creator_by_generation, event->fields[2], stack->task);
    } else if (event_is(event, "ThreadTaskSwitch")) {
        switch_task(stack, event->fields[2]);
    } else if (event_is(event, "ThreadTaskComplete")) {
        run_task(stack, stack->lane->tasks.items[stack->task].before);
    }
}

static void apply(struct reference_stack *stack, const struct oracle_event *event) {
    const uint64_t *fields = event->fields;
    bool on_gpu = stack->lane->location.is_gpu;
    if (event_is(event, "Enter"))
        enter(stack, name_of(stack, fields[0]));
    else if (event_is(event, "Leave"))
        leave(stack, name_of(stack, fields[0]));
    else if (event_is(event, "CallingContextEnter") || event_is(event, "CallingContextSample"))
        go_to_context(stack, (uint32_t)fields[0], fields[1]);
    else if (event_is(event, "CallingContextLeave"))
        go_to_context(stack, map_index(&stack->definitions->context_by_id, fields[0]), 0);
    else if (on_gpu && (event_is(event, "RmaPut") || event_is(event, "RmaGet")))
        enter(stack, NONE);
    else if (on_gpu && (event_is(event, "RmaOpCompleteBlocking") ||
                        event_is(event, "RmaOpCompleteNonBlocking")))
        end_oldest_copy(stack);
}

struct reference_stack reference_stack_start(const struct reference_definitions *definitions,
                                             struct reference_lane *lane) {
    array_push(&lane->frames, (struct reference_frame){.call = NONE});
    array_push(&lane->tasks, (struct reference_task){0});
    array_push(&lane->tasks.items[0].fragments, ALL_TIME);
    return (struct reference_stack){.definitions = definitions, .lane = lane};
}

void reference_stack_follow(struct reference_stack *stack, const struct oracle_event *event,
                            ticks time) {
    struct reference_lane *lane = stack->lane;
    uint32_t before = stack->frame;
    stack->time = time;
    if (lane->stretches.count > 0)
        array_last(&lane->stretches)->range.end = time;
    apply(stack, event);
    follow_tasks(stack, event);
    if (stack->frame != before || lane->stretches.count == 0)
        array_push(&lane->stretches, (struct reference_stretch){{time, time}, stack->frame});
}

void reference_stack_finish(struct reference_stack *stack) {
    stack->lane->unfinished_calls = frame_at(stack, stack->frame).depth;
    unwind_to(stack, 0);
    map_free(&stack->creator_by_generation);
}
