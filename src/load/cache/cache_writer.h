/* Writes an index into the cache in the background. */
#ifndef TVIEW_LOAD_CACHE_CACHE_WRITER_H
#define TVIEW_LOAD_CACHE_CACHE_WRITER_H

#include "load/cache/index_writer.h"

struct cache_writer;

/* The index must outlive the cache writer. */
struct cache_writer *cache_writer_start(struct index_contents contents, uint64_t cache_limit);
/* Frees the writer. Fails if the file could not be written, unless it was cancelled. */
bool cache_writer_finish(struct cache_writer *cache_writer, bool cancels, struct error *error);

#endif
