/* Pairs puts, gets and atomics with their completions, and fills LINKS_ONE_SIDED of
 * index/mpi/links.h.
 */
#ifndef TVIEW_INDEX_MPI_ONE_SIDED_H
#define TVIEW_INDEX_MPI_ONE_SIDED_H

#include "index/tree/index.h"

/* A step of index_build, once all lanes are loaded. */
void one_sided_build(struct index *index, unsigned threads, const cancel_token *cancel);

#endif
