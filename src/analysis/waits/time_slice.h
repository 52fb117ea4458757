/* The waits that end in a slice of time, each with the call paths in which its partner was busy for
 * longer. Working these out is most of the cost of finding causes, and time slices need nothing
 * from one another. Private to this folder. */
#ifndef TVIEW_ANALYSIS_WAITS_TIME_SLICE_H
#define TVIEW_ANALYSIS_WAITS_TIME_SLICE_H

#include "analysis/waits/external_causes.h"

struct delay {
    uint32_t path;
    enum external_cause external;
    ticks time;
};

struct wait_cost {
    struct wait_run partner_waits;
    ticks lead; /* The delays and the partner's waits together. */
    size_t first_delay;
    uint32_t delay_count;
    uint32_t successors; /* How many of the slice's waits have yet to pass cost to this one. */
};

struct time_slice_lane {
    struct wait_run waits;
    size_t first_wait_cost;
};

/* A zeroed time slice is ready for use, and can be reused. */
struct time_slice {
    struct range ends;             /* Its waits end after `begin`, and at `end` or before. */
    struct time_slice_lane *lanes; /* By lane. */
    ARRAY(struct wait_cost) wait_costs;
    ARRAY(struct delay) delays;
};

/* The scratch space of one thread. */
struct time_slice_scratch *time_slice_scratch_new(const struct diagnosis *diagnosis,
                                                  const cancel_token *cancel);
void time_slice_scratch_free(struct time_slice_scratch *scratch);

/* Fills the wait costs of a time slice whose `ends` are set. */
void time_slice_prepare(struct time_slice *slice, struct time_slice_scratch *scratch);
void time_slice_free(struct time_slice *slice);

typedef ARRAY(ticks) time_list;

/* Returns ascending times that cut the run into slices with about equally many events. */
time_list time_slice_edges(const struct index *index);

#endif
