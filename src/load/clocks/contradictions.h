/* Counts the contradictions that remain if `shifts` is added to each rank's times. */
#ifndef TVIEW_LOAD_CLOCKS_CONTRADICTIONS_H
#define TVIEW_LOAD_CLOCKS_CONTRADICTIONS_H

#include "load/clocks/clock_evidence.h"

struct last_giver {
    uint32_t rank; /* The last sender to enter; NONE if no member sends. */
    tick_difference entered;
};

struct last_giver last_giver_of(const struct communicator_calls *comm, size_t operation,
                                const tick_difference *shifts);

/* load/clocks/clocks.h defines a contradiction. */
struct contradictions {
    uint64_t count;
    tick_difference worst;
};

struct contradictions communicator_contradictions(const struct communicator_calls *comm,
                                                  const tick_difference *shifts);
struct contradictions all_contradictions(const struct clock_evidence *evidence,
                                         const struct index *index, const tick_difference *shifts,
                                         const cancel_token *cancel);

#endif
