/* The steps from an archive's catalog to its definitions, in the order they must run.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_DEFINITIONS_INTERPRET_H
#define TVIEW_OTF2_DEFINITIONS_INTERPRET_H

#include "otf2/archive/contents.h"

/* From OTF2 3.2: a paradigm's processes listed by location group, not by location. */
enum { GROUP_TYPE_COMM_LOCATION_GROUPS = 7 };

void interpret_regions(struct archive *archive);
/* A step of interpret_regions: sets the group and the roles of a region that has its name. */
void set_region_meaning(const struct producer *producer, const struct raw_region *raw,
                        struct region *region);
void interpret_contexts(struct archive *archive);
void interpret_topology(struct archive *archive);
/* A step of interpret_topology: reorders each rank's streams, before anything refers to them. */
void interpret_devices(struct archive *archive);
void interpret_communicators(struct archive *archive);
void interpret_metrics(struct archive *archive);
void interpret_io(struct archive *archive);
void interpret_dataflow(struct archive *archive);

/* Whether a group lists all members of its paradigm, for other groups to index into. */
bool group_is_universe(const struct raw_group *group);

/* The largest such group of a paradigm, or NULL if none has members. */
const struct raw_group *find_universe(const struct catalog *catalog, uint8_t paradigm);

#endif
