/* Recovers a lost anchor's chunk sizes from the trace's files. Private to src/otf2. */
#ifndef TVIEW_OTF2_REPAIR_CHUNK_SIZES_H
#define TVIEW_OTF2_REPAIR_CHUNK_SIZES_H

#include "otf2/archive/anchor.h"

void find_chunk_sizes(struct anchor *anchor);

#endif
