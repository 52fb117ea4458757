/* Gives a message an id that its sender and its receiver can each work out alone: a hash of its
 * channel, of where and when it arrived, and of how many arrived like that before. */
#ifndef TVIEW_EXPORT_PERFETTO_FLOW_IDS_H
#define TVIEW_EXPORT_PERFETTO_FLOW_IDS_H

#include "base/array.h"
#include "base/map.h"
#include "model/time.h"

struct arrival {
    ticks time;
    uint32_t lane;
    uint32_t sending_rank;
    uint32_t communicator;
    uint32_t tag;
};

struct arrival_count {
    uint64_t hash;
    ticks time;
    uint64_t count;
};

/* For one side of one rank's messages. A zeroed one is empty. */
struct flow_ids {
    ARRAY(struct arrival_count) counts;
    struct map by_hash;
    size_t kept_last_time;
};

/* No later call may have an arrival before `horizon`. */
uint64_t flow_id(struct flow_ids *ids, struct arrival arrival, ticks horizon);
void flow_ids_free(struct flow_ids *ids);

#endif
