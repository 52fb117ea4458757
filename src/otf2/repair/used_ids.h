/* Reads all events for the ids that they use, when the definitions are lost.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_REPAIR_USED_IDS_H
#define TVIEW_OTF2_REPAIR_USED_IDS_H

#include "otf2/archive/archive.h"

/* All ids are global ones. */
struct used_ids {
    index_array regions;       /* Ascending, */
    index_array communicators; /* as are these: those that messages name. */
    struct map is_mpi;         /* By region: 1 if a call has MPI records and no other call in it. */
    struct map largest_peer;   /* By communicator. */
};

/* Of the locations in the archive's catalog. Its definitions need not be there yet. */
struct used_ids used_ids_find(const struct archive *archive);
void used_ids_free(struct used_ids *used);

#endif
