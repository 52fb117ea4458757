/* What a call of each region can wait for. Producers agree on names, and on little else. */
#ifndef TVIEW_ANALYSIS_WAITS_ROLES_H
#define TVIEW_ANALYSIS_WAITS_ROLES_H

#include "model/definitions.h"

enum sync_role {
    SYNC_NONE,
    SYNC_MPI,
    SYNC_MPI_TEST, /* It completes requests, but never waits for them. */
    SYNC_PARALLEL,
    SYNC_BARRIER,
    SYNC_TASKWAIT,
    SYNC_DEVICE, /* Waits for all of a device's streams. */
    SYNC_STREAM  /* Waits for some work on them. */
};

static inline bool role_waits_locally(enum sync_role role) {
    return role >= SYNC_BARRIER;
}

/* By region. The caller frees them. */
uint8_t *roles_of_regions(const struct definitions *definitions);

#endif
