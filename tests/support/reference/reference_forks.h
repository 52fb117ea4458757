/* Finds the stack that each of a thread's outermost calls continues. Unlike the product, it pairs a
 * team's begins by counting them, and knows the forking thread by its fork. */
#ifndef TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_FORKS_H
#define TVIEW_TESTS_SUPPORT_REFERENCE_REFERENCE_FORKS_H

#include "tests/support/reference/reference_stack.h"

/* For one lane. Start with the first two. */
struct reference_forks {
    struct reference *reference;
    uint32_t lane;
    size_t calls_seen;
    uint32_t fork_frame;
    bool has_forked;
    uint64_t cause;
    index_array regions; /* By open team: its parallel region's frame, or 0 before that. */
    struct map begins_by_team;
};

/* Takes every event, after the stack has, with the frame that it left. */
void reference_forks_follow(struct reference_forks *forks, const struct oracle_event *event,
                            uint32_t frame);
void reference_forks_finish(struct reference_forks *forks);

#endif
