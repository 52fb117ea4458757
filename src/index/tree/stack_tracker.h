/* Follows a lane's call stack from event to event. Loading and queries both use it, so that they
 * agree. A stack tracker belongs to one thread, and is that thread's cache of the shared call
 * paths. */
#ifndef TVIEW_INDEX_TREE_STACK_TRACKER_H
#define TVIEW_INDEX_TREE_STACK_TRACKER_H

#include "index/tasks/switches.h"
#include "index/tree/sampled_time.h"
#include "model/paths.h"
#include "otf2/events/cursor.h"

/* What one event does to the stack: the outermost `kept` frames stay, and the innermost `entered`
 * frames of `path` are new calls. */
struct step {
    ticks time;
    uint32_t path;
    uint16_t kept;
    uint16_t entered;
};

/* A path's figures in the leaf being built. Only index/tree/leaf_builder.h uses them; they are in
 * the slot so that its inner loop follows one pointer. */
struct running_total {
    ticks time; /* In the leaf; the other figures are for the node above it. */
    ticks earlier_time;
    ticks longest;
    ticks entered; /* When the call began; a path is on the stack at most once. */
    uint32_t calls;
    bool in_leaf; /* The path has been the stack in this leaf. */
    bool in_node;
};

enum { AFTER_ENTER, AFTER_LEAVE };

/* The last two different calls that came next: in a loop, a call has two successors. */
struct guess {
    struct path_slot *first;
    struct path_slot *second;
};

struct path_slot {
    uint32_t plain_region; /* NONE at PATH_MAX_DEPTH, where a leave may be a deeper call's. */
    uint32_t path;
    struct path_slot *parent;
    struct guess guesses[2]; /* By AFTER_ENTER and AFTER_LEAVE. */
    struct running_total running;
    region_mask regions;
    uint32_t depth;
    uint32_t region;
};

struct stack_tracker {
    struct paths *paths;
    const uint32_t *context_paths;
    ARRAY(struct path_slot *) slots; /* By path; NULL for one that it has not met. */
    ARRAY(struct path_slot *) pages; /* Slots never move. */
    size_t slot_count;
    struct map children;
    struct switch_reader switches;    /* The current lane's switches. */
    held_stacks held;                 /* Borrowed from the current lane. */
    const struct lane_repair *repair; /* The current lane's, if it has unended regions. */
    bool seeks_deepest_leaves;        /* For index/tree/deep_calls.c. */
};

struct stack {
    struct path_slot *top;
    struct guess *guess;
};

/* The path must be one that this stack tracker has met. */
static inline struct path_slot *stack_tracker_slot(const struct stack_tracker *tracker,
                                                   uint32_t path) {
    return tracker->slots.items[path];
}

/* On a GPU stream calls overlap: a leave takes out frame `kept` + 1 alone, and those inside it move
 * one level out. */
static inline bool step_moves_frames(const struct stack_tracker *tracker, const struct step *step) {
    return stack_tracker_slot(tracker, step->path)->depth > (uint32_t)step->kept + step->entered;
}

void stack_tracker_free(struct stack_tracker *tracker);

/* Deep recursion can make millions of paths, which must not be cached once per thread. */
static inline bool stack_tracker_is_full(const struct stack_tracker *tracker) {
    return tracker->slot_count > 2 * PATH_MAX_DEPTH;
}

/* Empties the cache; stacks must then be resumed. */
void stack_tracker_forget(struct stack_tracker *tracker);
/* Call this before following a lane's events. It may empty the cache. */
void stack_tracker_turn_to(struct stack_tracker *tracker, const struct translation *lane);
struct stack stack_tracker_resume(struct stack_tracker *tracker, uint32_t path);

/* paths_child, through the cache. */
uint32_t stack_tracker_child(struct stack_tracker *tracker, uint32_t parent, uint32_t region);

/* Programs repeat themselves, so most enters need not even a look-up. These two return false,
 * and change nothing, when the event needs stack_tracker_step. */
static inline bool stack_try_enter(struct stack *stack, const struct stack_tracker *tracker,
                                   uint32_t region) {
    struct path_slot *child = stack->guess->first;
    if (UNLIKELY(child->plain_region != region))
        child = stack->guess->second;
    if (UNLIKELY(child->plain_region != region)) {
        uint32_t known = map_index(&tracker->children, map_pair(stack->top->path, region));
        if (known == NONE || region == REGION_UNDEFINED)
            return false;
        child = stack_tracker_slot(tracker, known);
        *stack->guess = (struct guess){child, stack->guess->first};
    }
    *stack = (struct stack){child, &child->guesses[AFTER_ENTER]};
    return true;
}

static inline bool stack_try_leave(struct stack *stack, uint32_t region) {
    if (UNLIKELY(stack->top->plain_region != region))
        return false;
    *stack = (struct stack){stack->top->parent, &stack->top->guesses[AFTER_LEAVE]};
    return true;
}

enum step_result {
    STEP_DONE,
    STEP_CORRUPT,
    STEP_PAST_LIMIT,
    STEP_UNSCHEDULED /* A task switch, and no list that says what it does. */
};

/* Applies any event. `anomalies` may be NULL.  */
enum step_result stack_tracker_step(struct stack_tracker *tracker, struct stack *stack,
                                    const struct batch *batch, const struct event *event,
                                    struct step *step, anomaly_list *anomalies);

#endif
