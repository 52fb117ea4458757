/* The part of a trace that a report or a picture describes. It is plain data. */
#ifndef TVIEW_MODEL_SELECTION_H
#define TVIEW_MODEL_SELECTION_H

#include "model/time.h"

enum { RANK_SET_MAX_RUNS = 128 };

/* The ranks first, first + step, and so on up to last. */
struct rank_run {
    uint32_t first;
    uint32_t last;
    uint32_t step;
};

/* A set without runs holds every rank. */
struct rank_set {
    uint32_t count;
    struct rank_run runs[RANK_SET_MAX_RUNS];
};

struct selection {
    struct range window;
    struct rank_set ranks;
};

static inline bool rank_set_holds(const struct rank_set *set, uint32_t rank) {
    for (uint32_t i = 0; i < set->count; i++) {
        const struct rank_run *run = &set->runs[i];
        if (rank >= run->first && rank <= run->last && (rank - run->first) % run->step == 0)
            return true;
    }
    return set->count == 0;
}

#endif
