/* A sample of the messages and collectives between nodes, which bounds how far their clocks can be
 * apart. Times are those of each node's real-time clock. */
#ifndef TVIEW_CONVERT_CORE_CLOCK_SAMPLES_H
#define TVIEW_CONVERT_CORE_CLOCK_SAMPLES_H

#include "convert/core/conversion.h"

/* A cause is a send, or the start of a collective that all wait for; an effect is its end. */
enum clock_event { CAUSE, EFFECT };

struct clock_samples *clock_samples_new(void);
/* A lane's k-th effect on a channel cannot come before any lane's k-th cause on it. That holds for
 * receives in the order of their ends, whichever sends they match. */
void clock_samples_add(struct clock_samples *samples, const struct converted_lane *lane,
                       uint64_t channel, enum clock_event event, uint64_t time);

/* At `time`, the second clock was at most, or at least, `lead` ahead of the first. */
struct clock_bound {
    uint32_t clocks[2]; /* The lower number first. */
    uint64_t time;
    int64_t lead;
    bool is_most;
};

typedef ARRAY(struct clock_bound) clock_bound_list;

/* By their clocks. It frees the samples. */
clock_bound_list clock_samples_finish(struct clock_samples *samples);

#endif
