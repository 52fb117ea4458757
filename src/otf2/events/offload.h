/* What Score-P records about copies, and about which launch a kernel belongs to. */
#ifndef TVIEW_OTF2_EVENTS_OFFLOAD_H
#define TVIEW_OTF2_EVENTS_OFFLOAD_H

#include "otf2/events/cursor.h"

struct device_copy {
    uint64_t key;    /* Equal in a begin and its end. With equal keys, the oldest ends first. */
    uint32_t peer;   /* Only a begin has these three. The peer is a lane of the same rank. */
    uint32_t region; /* One of the REGION_COPY_ kinds. */
    uint64_t bytes;
};

/* Takes the begin or end of a transfer on any lane. Returns false if the record is corrupt, or
 * begins a transfer that no stream of the rank takes part in. */
bool read_device_copy(const struct batch *batch, const struct event *event,
                      struct device_copy *copy);

#define NO_CALL_SITE UINT64_MAX

struct launch_clues {
    uint32_t stream;    /* A lane, or NONE. */
    uint64_t call_site; /* Equal for all launches from one place, and their kernels. */
};

/* Takes any event in a launch or a kernel, and fills in what it tells. */
void read_launch_clues(const struct batch *batch, const struct event *event,
                       struct launch_clues *clues);

/* The number that the enters of a launch and of all its kernels share; 0 if the event has none. */
uint64_t read_correlation(const struct batch *batch, const struct event *event);

#endif
