/* Writes an index into the cache in the background. */
#ifndef TVIEW_LOAD_CACHE_KEEPER_H
#define TVIEW_LOAD_CACHE_KEEPER_H

#include "load/cache/index_writer.h"

struct keeper;

/* The index must outlive the keeper. */
struct keeper *keeper_start(struct index_contents contents, uint64_t cache_limit);
/* Frees it. Fails if the index could not be kept; that it was cancelled is no failure. */
bool keeper_finish(struct keeper *keeper, bool cancels, struct error *error);

#endif
