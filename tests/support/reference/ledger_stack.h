/* The one place where the ledger follows a lane's call stack. All else works from the calls, frames
 * and stretches that this leaves in the lane. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_STACK_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_LEDGER_STACK_H

#include "tests/support/reference/ledger_definitions.h"
#include "tests/support/reference/oracle.h"

#include <string.h>

struct ledger_stack {
    const struct ledger_definitions *definitions;
    struct ledger_lane *lane;
    uint32_t frame;
    ticks time;
    uint32_t task;
    struct map creator_by_generation; /* Of the tasks that this lane created and has not run. */
};

struct ledger_stack ledger_stack_start(const struct ledger_definitions *definitions,
                                       struct ledger_lane *lane);
/* Takes every event of the lane. */
void ledger_stack_follow(struct ledger_stack *stack, const struct oracle_event *event, ticks time);
/* Ends the calls that are still open. */
void ledger_stack_finish(struct ledger_stack *stack);

static inline bool event_is(const struct oracle_event *event, const char *name) {
    return event->name && strcmp(event->name, name) == 0;
}

#endif
