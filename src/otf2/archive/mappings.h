/* Maps event files on demand, and unmaps the least recently used: a process gets about 65,000
 * mappings, and login nodes often limit its address space. Safe for threads.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_ARCHIVE_MAPPINGS_H
#define TVIEW_OTF2_ARCHIVE_MAPPINGS_H

#include "base/common.h"

#include <sys/stat.h>

struct archive;
struct mappings;

struct mapped_file {
    uint8_t *data; /* Read-only. */
    size_t size;
};

/* Files that are not in use are unmapped while more than `byte_limit` bytes are mapped. */
struct mappings *mappings_new(size_t lane_count, size_t byte_limit);
/* An eighth of the address space that this process may use. */
size_t mappings_default_limit(void);
void mappings_free(struct mappings *mappings);
/* Whether a read has met the end of a file that shrank, and got zeros. */
bool mappings_were_cut(const struct mappings *mappings);

/* Returns 0 or an errno value other than ENOMEM. After success, the file stays mapped until
 * mapping_release. */
int mapping_acquire(const struct archive *archive, uint32_t lane, struct mapped_file *file);
void mapping_release(const struct archive *archive, uint32_t lane);

/* Opens a lane's file, and if it is small has the system begin to fetch it. */
void mapping_prefetch(const struct archive *archive, uint32_t lane);
/* Turns the system's read-ahead on for a file that is read from end to end, or off again. */
void mapping_expect_scan(struct mapped_file file, bool is_scanned);

/* Opens a file that must be a regular one. Returns its descriptor, or -1 with errno set. */
int open_regular_file(int folder, const char *path, struct stat *status);

#endif
