/* An archive that libotf2 writes, with the first failure in doing so. Every writer opens its
 * archive here. Only one may be open at a time, since libotf2 has one handler of errors. */
#ifndef TVIEW_OTF2_WRITE_NEW_ARCHIVE_H
#define TVIEW_OTF2_WRITE_NEW_ARCHIVE_H

#include "base/common.h"

#include <otf2/otf2.h>
#include <stdatomic.h>

struct new_archive {
    OTF2_Archive *handle;
    atomic_bool failed; /* From then on, nothing more reaches the disk. */
    _Atomic OTF2_ErrorCode cause;
};

/* What decides the size of the chunks in one kind of file. */
struct chunk_needs {
    uint64_t least;
    uint64_t longest_file; /* An estimate in bytes, which may be eight times too low. */
};

/* Starts FOLDER/traces.otf2 in a zeroed `archive`, which must not move. Close it even on failure.
 */
bool new_archive_open(struct new_archive *archive, const char *folder, struct chunk_needs events,
                      struct chunk_needs definitions);
/* Returns whether all was written. */
bool new_archive_close(struct new_archive *archive);

/* Takes the result of a call of libotf2, from any thread. */
static inline bool new_archive_check(struct new_archive *archive, OTF2_ErrorCode code) {
    if (UNLIKELY(code != OTF2_SUCCESS) && !atomic_exchange(&archive->failed, true))
        archive->cause = code;
    return code == OTF2_SUCCESS;
}

static inline bool new_archive_failed(const struct new_archive *archive) {
    return atomic_load_explicit(&archive->failed, memory_order_relaxed);
}

static inline const char *new_archive_cause(const struct new_archive *archive) {
    return OTF2_Error_GetDescription(archive->cause);
}

#endif
