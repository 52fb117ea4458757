/* Tells whether a trace's files are those that an index was built from. Modification times cannot:
 * another trace may have the same, and tar drops the nanoseconds. So the content decides, and is
 * read only if the files may have been touched. */
#ifndef TVIEW_OTF2_ARCHIVE_FINGERPRINTS_H
#define TVIEW_OTF2_ARCHIVE_FINGERPRINTS_H

#include "base/workers.h"

#include <sys/stat.h>

struct archive;

/* Hashes of a lane's two files, or of why they cannot be opened. */
struct fingerprint {
    uint64_t sizes;
    /* A hash of the inodes and ctimes, which any copy or write changes. It is 0 for files so new
     * that another write might still get the same ctime. */
    uint64_t inodes;
    uint64_t content; /* 0 until it is read. */
};

/* Both fields are 0 until fingerprint_note sets them. */
struct file_fingerprint {
    _Atomic uint64_t size;
    _Atomic uint64_t inode;
};

struct lane_fingerprints {
    struct file_fingerprint events;
    struct file_fingerprint definitions;
    _Atomic uint64_t content;
};

/* A hash of what the anchor and the global definitions hold now. */
uint64_t fingerprint_of_definitions(const struct archive *archive);

/* Notes a lane's file at its first opening, so that loading needs no further stat. `status` is NULL
 * if that failed, with errno set. */
void fingerprint_note(const struct archive *archive, uint32_t lane, const char *extension,
                      const struct stat *status);
/* The fingerprint of a lane's two files as noted. Files not yet noted are examined now. */
struct fingerprint fingerprint_as_read(const struct archive *archive, uint32_t lane);
/* Reads both files for the fingerprint's `content`, and returns that. It stays 0 if they are no
 * longer as they were noted. */
uint64_t fingerprint_read_content(const struct archive *archive, uint32_t lane,
                                  const cancel_token *cancel);
/* Whether a lane's event file is no longer as it was noted. If so, gives its size now. */
bool fingerprint_is_outdated(const struct archive *archive, uint32_t lane, size_t *size);

#endif
