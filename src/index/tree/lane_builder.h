/* Reads one lane from end to end, and builds its tree. A builder belongs to one thread. */
#ifndef TVIEW_INDEX_TREE_LANE_BUILDER_H
#define TVIEW_INDEX_TREE_LANE_BUILDER_H

#include "index/mpi/clock_probe.h"
#include "index/mpi/match_queue.h"
#include "index/tree/index.h"

enum { PROGRESS_PER_LANE = 1024 };

/* The results of reading one lane, for the steps that need all lanes. */
struct lane_result {
    enum {
        LOCAL_DEFINITIONS_OTHER,
        LOCAL_DEFINITIONS_USED,
        LOCAL_DEFINITIONS_ABSENT
    } local_definitions;
    bool awaits_schedule; /* The lane switches tasks. Build it again once it has a schedule. */
    bool has_messages;
    struct match_queue queue; /* The lane's messages, ordered without regard to other threads. */
    anomaly_list anomalies;
};

struct lane_builder;

/* Adds PROGRESS_PER_LANE to `progress` in the course of each lane. */
struct lane_builder *lane_builder_new(struct index *index, atomic_size_t *progress,
                                      const cancel_token *cancel);
void lane_builder_free(struct lane_builder *builder);
/* Returns the evidence on clocks from all lanes that this builder has built. */
const struct clock_probe *lane_builder_probe(const struct lane_builder *builder);

/* Publishes the lane, unless it awaits a schedule. `result` is zeroed before the first try. */
void lane_build(struct lane_builder *builder, uint32_t lane, struct lane_result *result);

#endif
