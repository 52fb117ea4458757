/* Reads all events for the ids that they use, when the definitions are lost.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_REPAIR_USED_IDS_H
#define TVIEW_OTF2_REPAIR_USED_IDS_H

#include "otf2/archive/archive.h"

/* All ids are global ones. */
struct used_ids {
    index_array regions;       /* In ascending order. */
    index_array communicators; /* The communicators of messages, in ascending order. */
    struct map is_mpi;         /* By region: 1 if a call has MPI records and no other call in it. */
    struct map largest_peer;   /* By communicator. */
};

/* Reads the locations in the archive's catalog. The archive needs no definitions yet. */
struct used_ids used_ids_find(const struct archive *archive);
void used_ids_free(struct used_ids *used);

#endif
