#include "index/tasks/task_calls.h"

#include "base/merge_heap.h"
#include "index/tasks/tasks.h"

#include <stdlib.h>

/* While it runs, its `length` lacks the time since it was last resumed. */
struct running_call {
    struct task_call call;
    ticks resumed;
};

typedef ARRAY(struct running_call) call_stack;

struct thread {
    struct query *query;
    uint32_t lane;
    uint32_t task;
    position next; /* While it waits for its turn: the switch whose stack it is to take up. */
    struct switch_reader switches;
    struct task_switch change;
    call_stack stack;
};

struct joining {
    struct index *index;
    struct range window;
    const struct task_follower *follower;
    bool stopped;
    ARRAY(call_stack) shelves; /* The stacks that are put aside. */
    index_array free_shelves;
    struct map shelf_by_task;
    struct thread *thread; /* The one at hand. */
};

bool leads_task_lanes(const struct index *index, uint32_t lane) {
    uint32_t first = index->definitions->ranks.items[rank_of(index->definitions, lane)].first_lane;
    while (first < lane && !index_switches(index, first))
        first++;
    return first == lane && index_switches(index, lane);
}

static void end_calls(struct joining *joining, call_stack *stack, size_t kept, position step,
                      ticks time) {
    while (stack->count > kept) {
        struct running_call *ended = &stack->items[--stack->count];
        ended->call.listed.span.end = time;
        ended->call.listed.length += time - SMALLER(ended->resumed, time);
        ended->call.leave = step;
        if (!joining->stopped)
            joining->stopped = !joining->follower->handle(joining->follower->context, &ended->call);
    }
}

/* Adds the frames of a path that the stack lacks. */
static void begin_calls(struct joining *joining, call_stack *stack, uint32_t path, position step,
                        ticks time) {
    const struct paths *paths = joining->index->paths;
    const struct thread *thread = joining->thread;
    ticks begin = LARGER(time, joining->window.begin);
    size_t depth = paths_get(paths, path)->depth;
    array_reserve(stack, depth);
    for (size_t place = depth; place-- > stack->count; path = paths_get(paths, path)->parent) {
        struct task_call call = {.listed = {thread->lane, path, {begin, begin}, step, 0},
                                 .task = thread->task,
                                 .last_lane = thread->lane,
                                 .suspension = NO_POSITION,
                                 .began_earlier = time < begin};
        stack->items[place] = (struct running_call){call, begin};
    }
    stack->count = depth;
}

static uint64_t key_of(const struct thread *thread, uint32_t task) {
    return task == NONE ? map_pair(1, thread->lane) : task;
}

/* The thread gets an empty stack in exchange. */
static void put_aside(struct joining *joining, uint32_t task, position step, ticks time) {
    struct thread *thread = joining->thread;
    if (thread->stack.count == 0)
        return;
    array_each(running, &thread->stack) {
        running->call.listed.length += time - SMALLER(running->resumed, time);
        running->call.suspension = step;
        running->resumed = UINT64_MAX;
    }
    if (joining->free_shelves.count == 0) {
        array_push(&joining->free_shelves, (uint32_t)joining->shelves.count);
        array_push(&joining->shelves, (call_stack){0});
    }
    uint32_t shelf = joining->free_shelves.items[--joining->free_shelves.count];
    call_stack empty = joining->shelves.items[shelf];
    joining->shelves.items[shelf] = thread->stack;
    thread->stack = empty;
    map_put(&joining->shelf_by_task, key_of(thread, task), shelf);
}

static void take_up(struct joining *joining, const struct step *step) {
    struct thread *thread = joining->thread;
    uint32_t shelf = (uint32_t)map_remove(&joining->shelf_by_task, key_of(thread, thread->task));
    if (shelf != NONE) {
        call_stack empty = thread->stack;
        thread->stack = joining->shelves.items[shelf];
        joining->shelves.items[shelf] = empty;
        array_push(&joining->free_shelves, shelf);
    } else if (thread->change.suspended_since < joining->window.begin &&
               step->time == joining->window.begin) {
        begin_calls(joining, &thread->stack, step->path, thread->next, 0);
    }
    array_each(running, &thread->stack) {
        running->resumed = step->time;
        running->call.last_lane = thread->lane;
        running->call.suspension = NO_POSITION;
    }
    uint32_t held = thread->stack.count ? array_last(&thread->stack)->call.listed.path : PATH_ROOT;
    if (held == step->path)
        return;
    const struct task_follower *follower = joining->follower;
    if (follower->note_mismatch)
        follower->note_mismatch(follower->context, thread->lane, thread->next, held);
    end_calls(joining, &thread->stack, paths_common_depth(joining->index->paths, held, step->path),
              thread->next, step->time);
    begin_calls(joining, &thread->stack, step->path, thread->next, step->time);
}

/* Stops at a switch, having put the old stack aside: another thread may want it at once. */
static bool follow_step(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct joining *joining = context;
    struct thread *thread = joining->thread;
    const struct step *step = &decoded->steps[index];
    position here = position_of(decoded->leaf, index);
    if (step->time >= joining->window.end || joining->stopped)
        return true;
    if (!step_resumes(decoded, index)) {
        end_calls(joining, &thread->stack, step->kept, here, step->time);
        begin_calls(joining, &thread->stack, step->path, here, step->time);
        return false;
    }
    if (!switch_read(&thread->switches, &thread->change) || thread->change.stays)
        return false;
    if (thread->change.completes)
        end_calls(joining, &thread->stack, 0, here, step->time);
    put_aside(joining, thread->task, here, step->time);
    thread->task = thread->change.task;
    thread->next = here;
    return true;
}

/* Returns whether the thread waits at a switch. */
static bool run_from(struct joining *joining, position start) {
    struct thread *thread = joining->thread;
    thread->next = NO_POSITION;
    query_search(thread->query, thread->lane, start, FORWARD,
                 &(struct search){.accept = follow_step, .context = joining});
    return thread->next != NO_POSITION;
}

static void shelve_suspended(void *context, uint32_t task, uint32_t path, position resumption) {
    struct joining *joining = context;
    joining->thread->task = task;
    begin_calls(joining, &joining->thread->stack, path, resumption, 0);
    put_aside(joining, task, NO_POSITION, joining->window.begin);
}

static bool start_thread(struct joining *joining) {
    struct thread *thread = joining->thread;
    tasks_suspended_at(thread->query, thread->lane, joining->window.begin, shelve_suspended,
                       joining);
    position before = query_step_before(thread->query, thread->lane, joining->window.begin);
    thread->task = tasks_running(thread->query, thread->lane, before);
    thread->switches = (struct switch_reader){.list = index_switches(joining->index, thread->lane)};
    if (before == NO_POSITION)
        return run_from(joining, 0);
    const struct decoded_leaf *decoded =
        query_decode(thread->query, thread->lane, before / POSITIONS_PER_LEAF);
    thread->switches.next = switches_through(joining->index, decoded, before % POSITIONS_PER_LEAF);
    begin_calls(joining, &thread->stack, decoded->steps[before % POSITIONS_PER_LEAF].path, before,
                0);
    return run_from(joining, before + 1);
}

static void take_turns(struct joining *joining, struct thread *threads, merge_heap *order) {
    while (order->count > 0 && !joining->stopped) {
        uint32_t number = merge_heap_top(order);
        struct thread *thread = joining->thread = &threads[number];
        const struct decoded_leaf *decoded =
            query_decode(thread->query, thread->lane, thread->next / POSITIONS_PER_LEAF);
        take_up(joining, &decoded->steps[thread->next % POSITIONS_PER_LEAF]);
        if (run_from(joining, thread->next + 1))
            merge_heap_replace_top(
                order, merge_entry_of(thread->change.time, thread->change.turn, number));
        else
            merge_heap_drop_top(order);
    }
}

void task_calls_follow(struct index *index, uint32_t rank, struct range window,
                       const struct task_follower *follower, const cancel_token *cancel) {
    const struct rank *process = &index->definitions->ranks.items[rank];
    struct joining joining = {.index = index, .window = window, .follower = follower};
    struct thread *threads = memory_new(process->lane_count, sizeof *threads);
    merge_heap order = {0};
    for (uint32_t number = 0; number < process->lane_count; number++) {
        joining.thread = &threads[number];
        joining.thread->lane = process->first_lane + number;
        if (!index_switches(index, joining.thread->lane))
            continue;
        joining.thread->query = query_open(index, cancel);
        if (start_thread(&joining))
            merge_heap_add(&order, merge_entry_of(joining.thread->change.time,
                                                  joining.thread->change.turn, number));
    }
    take_turns(&joining, threads, &order);
    for (struct thread *thread = threads; thread < threads + process->lane_count; thread++) {
        end_calls(&joining, &thread->stack, 0, NO_POSITION, window.end);
        array_free(&thread->stack);
        if (thread->query)
            query_close(thread->query);
    }
    array_each(shelf, &joining.shelves) {
        end_calls(&joining, shelf, 0, NO_POSITION, window.end);
        array_free(shelf);
    }
    array_free(&joining.shelves);
    array_free(&joining.free_shelves);
    map_free(&joining.shelf_by_task);
    array_free(&order);
    free(threads);
}

struct listing {
    struct range window;
    listed_call_handler *handle;
    void *context;
};

static bool list_call(void *context, const struct task_call *call) {
    const struct listing *listing = context;
    return ends_as_window_begins(call, listing->window) ||
           listing->handle(listing->context, &call->listed);
}

void task_calls_in_window(struct index *index, uint32_t rank, struct range window,
                          listed_call_handler *handle, void *context, const cancel_token *cancel) {
    struct listing listing = {window, handle, context};
    task_calls_follow(index, rank, window,
                      &(struct task_follower){.handle = list_call, .context = &listing}, cancel);
}
