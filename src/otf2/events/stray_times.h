/* Finds timestamps that cannot belong to the run, such as 0 or 2^63. One would stretch the run to
 * years, and move all later events of its lane with it. docs/damage.md has the rules. */
#ifndef TVIEW_OTF2_EVENTS_STRAY_TIMES_H
#define TVIEW_OTF2_EVENTS_STRAY_TIMES_H

#include "otf2/definitions/translation.h"

/* A lane's times as first read, before any repair. */
struct lane_times {
    struct range range; /* From its first event to its last. */
    ticks first_step;   /* No shorter than the step from its first time to the next. */
    bool runs_backwards;
};

/* Whether find_stray_times is worth calling. It reads no event. */
bool may_have_stray_times(const struct translation *translation, struct lane_times times);

/* Reads the lane twice, and perhaps the start of a few others. Sets the repair's bounds and shift,
 * and returns whether it needs any. Other threads' loading does not affect the result. */
bool find_stray_times(const struct archive *archive, uint32_t lane, struct lane_repair *repair);

#endif
