/* Packs an index into bytes, for the index file and for the members of a process group. */
#ifndef TVIEW_INDEX_TREE_PACKING_H
#define TVIEW_INDEX_TREE_PACKING_H

#include "base/codec.h"
#include "index/mpi/links.h"
#include "index/tasks/tasks.h"
#include "otf2/definitions/translation.h"

/* A lane, with no pointer but those of its arrays, which it borrows. */
struct packed_lane {
    struct fingerprint fingerprint;
    struct lane_repair repair;
    uint8_t damaged;
    uint8_t has_switches;
    uint8_t has_links;
    struct tree tree;
    held_stacks held;
    collective_marks collectives;
    struct message_list messages;
    struct switch_list switches;
    struct message_list links[LINK_CLASSES];
    struct task_table tasks; /* Its rank's tasks, if it is the rank's first lane. */
};

void pack_lane(struct codec *codec, const struct index *index, uint32_t lane);
void unpack_lane(struct codec *codec, struct packed_lane *packed);
/* Fills a lane without marking it ready. The index borrows the packed lane's arrays. */
void install_lane(struct index *index, uint32_t lane, const struct packed_lane *packed);

void pack_paths(struct codec *codec, const struct paths *paths, uint32_t count);
/* Adds the paths to the index, and returns their new ids. The list ends at one that is unsound. */
index_array unpack_paths(struct codec *codec, struct index *index);

/* File names in the anomalies' details are stored relative to the trace, which may move. */
void pack_anomalies(struct codec *codec, const struct index *index);
void unpack_anomalies(struct codec *codec, const struct index *index, anomaly_list *anomalies);

#endif
