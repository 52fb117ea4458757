/* Follows a lane's call stack from event to event. Loading and queries both use it, so that they
 * agree. A walker belongs to one thread, and is that thread's cache of the shared call paths. */
#ifndef TVIEW_INDEX_WALKER_H
#define TVIEW_INDEX_WALKER_H

#include "model/paths.h"
#include "otf2/cursor.h"

/* What one event does to the stack: the outermost `kept` frames stay, and the innermost `entered`
 * frames of `path` are new calls. */
struct step {
    ticks time;
    uint32_t path;
    uint16_t kept;
    uint16_t entered;
};

struct path_slot {
    uint32_t region;
    uint32_t parent;
    uint32_t depth;
    uint32_t guesses[2]; /* What was entered next, the last time this was entered, and left. */
};
enum { AFTER_ENTER, AFTER_LEAVE };

struct walker {
    struct paths *paths;
    const uint32_t *context_paths;
    ARRAY(struct path_slot) slots; /* By path. */
    struct map children;
};

struct stack {
    uint32_t path;
    uint32_t *guess; /* Into the walker's slots: one stack at a time. */
};

/* On a GPU stream calls overlap: a leave takes out frame `kept` + 1 alone, and those inside it move
 * one level out. */
static inline bool step_moves_frames(const struct walker *walker, const struct step *step) {
    return walker->slots.items[step->path].depth > (uint32_t)step->kept + step->entered;
}

void walker_free(struct walker *walker);
struct stack walker_resume(struct walker *walker, uint32_t path);

/* Programs repeat themselves, so most enters need not even a look-up. These two return false,
 * and change nothing, when the event needs walker_step. */
static inline bool stack_try_enter(struct stack *stack, const struct walker *walker,
                                   struct path_slot *slots, uint32_t region) {
    uint32_t child = *stack->guess;
    if (UNLIKELY(slots[child].region != region)) {
        child = map_index(&walker->children, map_pair(stack->path, region));
        if (child == NONE || region == REGION_UNDEFINED)
            return false;
        *stack->guess = child;
    }
    *stack = (struct stack){child, &slots[child].guesses[AFTER_ENTER]};
    return true;
}

static inline bool stack_try_leave(struct stack *stack, struct path_slot *slots, uint32_t region) {
    struct path_slot *top = &slots[stack->path];
    if (UNLIKELY(top->region != region))
        return false;
    *stack = (struct stack){top->parent, &top->guesses[AFTER_LEAVE]};
    return true;
}

enum step_result { STEP_DONE, STEP_CORRUPT, STEP_PAST_LIMIT };

/* Applies any event. `anomalies` may be NULL. The walker's slots may move. */
enum step_result walker_step(struct walker *walker, struct stack *stack, const struct batch *batch,
                             const struct event *event, struct step *step, anomaly_list *anomalies);

#endif
