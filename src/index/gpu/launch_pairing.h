/* Decides which launch started which kernel. `tview record` gives both one correlation number.
 *
 * Score-P does not, so its launches are put in sets by their best clue: call site, stream, kernel
 * name, or none. Each kernel joins the best set that it fits. Within a set the k-th launch started
 * the k-th kernel, if they are equally many and no pair contradicts that. */
#ifndef TVIEW_INDEX_GPU_LAUNCH_PAIRING_H
#define TVIEW_INDEX_GPU_LAUNCH_PAIRING_H

#include "otf2/events/offload.h"

/* A launch, or a kernel. */
struct launch_end {
    struct range span;
    struct launch_clues clues;
    uint64_t correlation; /* 0 if the trace gives none. */
    uint32_t lane;
    uint32_t kernel; /* The region; NONE if a launch does not name it. */
    uint32_t set;
    uint32_t number;  /* Its index in the caller's list. */
    uint32_t partner; /* A launch's kernel, as an index; or NONE. */
};

typedef ARRAY(struct launch_end) launch_ends;

/* Takes one rank's launches and kernels, each lane's in order, and sets the launches' partners. A
 * launch that started several kernels is repeated for each. */
void launches_pair(launch_ends *launches, launch_ends *kernels);

#endif
