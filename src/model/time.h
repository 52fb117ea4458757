/* Times are ticks of the trace's clock, and become seconds only to be printed. */
#ifndef TVIEW_MODEL_TIME_H
#define TVIEW_MODEL_TIME_H

#include "base/common.h"

typedef uint64_t ticks;

/* No event is later, so a range can always end one tick past an event. */
#define LATEST_TIME (UINT64_MAX - 1)

/* Half-open: [begin, end). */
struct range {
    ticks begin;
    ticks end;
};

#define ALL_TIME ((struct range){0, UINT64_MAX})

static inline ticks range_length(struct range range) {
    return range.end - range.begin;
}

static inline bool range_holds(struct range range, ticks time) {
    return time >= range.begin && time < range.end;
}

static inline struct range range_shifted(struct range range, int64_t shift) {
    return (struct range){range.begin + (ticks)shift, range.end + (ticks)shift};
}

/* What lies outside `bounds` is moved to its nearest edge. */
static inline struct range range_within(struct range range, struct range bounds) {
    return (struct range){CLAMP(range.begin, bounds.begin, bounds.end),
                          CLAMP(range.end, bounds.begin, bounds.end)};
}

static inline ticks range_overlap(struct range a, struct range b) {
    ticks begin = LARGER(a.begin, b.begin);
    ticks end = SMALLER(a.end, b.end);
    return end > begin ? end - begin : 0;
}

#endif
