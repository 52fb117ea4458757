/* A random run of OpenMP tasks, and its own record of what happened. Tasks are tied or untied,
 * create others, wait for them, and move between threads. Many events share a tick, keys recur, and
 * switches back are often missing. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_TASK_SIMULATOR_H
#define TVIEW_TESTS_SUPPORT_WRITERS_TASK_SIMULATOR_H

#include "base/array.h"
#include "model/time.h"
#include "tests/support/rng.h"

struct simulated_fragment {
    struct range span;
    uint32_t location;
};

struct simulated_task {
    uint32_t rank;
    uint32_t parent;    /* Which may be an implicit task. */
    const char *region; /* NULL for an implicit task. */
    ticks created;
    ARRAY(struct simulated_fragment) fragments;
};

struct simulated_call {
    uint32_t task;
    uint32_t caller; /* An earlier call, or NONE. */
    const char *region;
    struct range span;
};

/* For this long, a call is the innermost on a thread. */
struct simulated_stretch {
    struct range span;
    uint32_t location;
    uint32_t call;
};

struct simulation {
    const char *folder;
    ARRAY(struct simulated_task) tasks;
    ARRAY(struct simulated_call) calls;
    ARRAY(struct simulated_stretch) stretches;
};

/* Two ranks, of three and two threads, with `tasks` tasks each. */
struct simulation simulate_tasks(struct rng *rng, unsigned tasks, bool with_legacy_records);
void simulation_free(struct simulation *simulation);

#endif
