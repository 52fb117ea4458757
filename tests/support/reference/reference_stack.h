/* The one place where the reference follows a lane's call stack. All else works from the calls,
 * frames and stretches that this leaves in the lane. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_STACK_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_STACK_H

#include "tests/support/reference/oracle.h"
#include "tests/support/reference/reference_definitions.h"

#include <string.h>

struct reference_stack {
    const struct reference_definitions *definitions;
    struct reference_lane *lane;
    uint32_t frame;
    ticks time;
    uint32_t task;
    struct map creator_by_generation; /* Of the tasks that this lane created and has not run. */
};

struct reference_stack reference_stack_start(const struct reference_definitions *definitions,
                                             struct reference_lane *lane);
/* Takes every event of the lane. */
void reference_stack_follow(struct reference_stack *stack, const struct oracle_event *event,
                            ticks time);
/* Ends the calls that are still open. */
void reference_stack_finish(struct reference_stack *stack);

static inline bool event_is(const struct oracle_event *event, const char *name) {
    return event->name && strcmp(event->name, name) == 0;
}

#endif
