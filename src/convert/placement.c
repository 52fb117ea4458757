#include "convert/placement.h"

#include "base/folders.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 4 };

static int flush_file(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)place;
    int file = type == FTW_F ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return type == FTW_F ? errno : 0;
    int cause = fsync(file) == 0 || errno == EINVAL ? 0 : errno;
    close(file);
    return cause;
}

bool flush_archive(const char *staging, struct error *error) {
    int cause = nftw(staging, flush_file, OPEN_FOLDERS, FTW_PHYS);
    return cause == 0 || fail(error, "cannot write the archive in %s: %s", staging,
                              strerror(cause < 0 ? errno : cause));
}

/* Returns 0 or an errno value. */
static int move(const char *from, const char *name, const char *to, const char *new_name) {
    char *source = string_format("%s/%s", from, name);
    char *target = string_format("%s/%s", to, new_name);
    int cause = rename(source, target) == 0 ? 0 : errno;
    free(source);
    free(target);
    return cause;
}

/* A part that is gone has been moved by another converter. */
static bool move_part(const char *placed, const char *folder, const char *name,
                      struct error *error) {
    int cause = move(placed, name, folder, name);
    return cause == 0 || cause == ENOENT ||
           fail(error, "cannot create %s/%s: %s", folder, name, strerror(cause));
}

/* The anchor comes last, so that nobody opens half an archive. */
bool resume_placing(const char *folder, struct error *error) {
    char *placed = string_format("%s/" PLACED_FOLDER, folder);
    bool is_begun = exists_in(placed, "traces.otf2");
    bool success = true;
    for (size_t number = 2; is_begun && success; number++) {
        char name[32];
        snprintf(name, sizeof name, "job-%zu", number);
        if (!exists_in(placed, name) && !exists_in(folder, name))
            break;
        success = move_part(placed, folder, name, error);
    }
    static const char *const names[] = {"traces", "traces.def", "traces.otf2"};
    for (size_t i = 0; is_begun && i < COUNT_OF(names); i++)
        success = success && move_part(placed, folder, names[i], error);
    if (success && exists_in(placed, FINAL_FILE) && exists_in(folder, "traces.otf2"))
        remove_logs(folder);
    free(placed);
    return success;
}

static void withdraw_archive(const char *folder) {
    static const char *const names[] = {"traces.otf2", "traces.def", "traces"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        remove_in(folder, names[i]);
    for (size_t number = 2;; number++) {
        char name[32];
        snprintf(name, sizeof name, "job-%zu", number);
        if (!exists_in(folder, name))
            break;
        remove_in(folder, name);
    }
    remove_in(folder, PLACED_FOLDER);
}

/* A folder cannot be renamed over one that holds a file, so only the first converter succeeds. */
bool place_archive(const char *folder, const char *staging, struct error *error) {
    /* Release 0.1 left parts without a word, if it was killed here. */
    bool has_parts = exists_in(folder, "traces") || exists_in(folder, "job-2");
    if ((has_parts && !exists_in(folder, PLACED_FOLDER) && exists_in(staging, "traces.otf2")) ||
        exists_in(folder, PLACED_FOLDER "/" BASIS_FILE))
        withdraw_archive(folder);
    int cause = move(staging, "", folder, PLACED_FOLDER);
    return resume_placing(folder, error) &&
           (exists_in(folder, "traces.otf2") ||
            fail(error, "cannot create %s/traces.otf2: %s", folder, strerror(cause)));
}

bool place_snapshot(const char *folder, const char *staging, struct error *error) {
    remove_in(folder, "snapshot");
    int cause = move(staging, "", folder, "snapshot");
    return cause == 0 || exists_in(folder, "snapshot/traces.otf2") ||
           fail(error, "cannot create %s/snapshot: %s", folder, strerror(cause));
}

/* They vanish in one step, so that no other converter makes an archive of some of them. */
void remove_logs(const char *folder) {
    move(folder, "logs", folder, ".removed-logs");
    remove_in(folder, ".removed-logs");
    remove_in(folder, "snapshot");
}
