/* Where index files lie: next to the trace, or in the user's cache folder, which is bounded. */
#ifndef TVIEW_LOAD_CACHE_CACHE_H
#define TVIEW_LOAD_CACHE_CACHE_H

#include "otf2/archive/archive.h"

#define CACHE_LIMIT_VARIABLE "TVIEW_CACHE_SIZE"
enum { DEFAULT_CACHE_LIMIT = 1 << 30 };

/* The caller frees these paths. index_path_in_cache is NULL if the user has no cache folder. */
char *index_path_beside(const struct archive *archive);
char *index_path_in_cache(const struct archive *archive, struct error *error);

/* Makes the folder of a path in the cache, and removes the least recently used files until one of
 * this size fits. Fails if that alone is past the limit. */
bool cache_make_room(const char *path, uint64_t size, uint64_t limit, struct error *error);
bool cache_make_folder(const char *path, struct error *error);
void cache_note_use(const char *path);

/* A receipt records that the files of a copied trace were compared with an index file, and fit it.
 * The cache holds one for each trace. Losing it only costs another comparison. */
bool cache_has_receipt(const struct archive *archive, uint64_t receipt);
void cache_keep_receipt(const struct archive *archive, uint64_t receipt);

#endif
