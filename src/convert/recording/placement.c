#include "convert/recording/placement.h"

#include "base/files/folders.h"
#include "base/memory.h"
#include "convert/recording/recorders.h"
#include "record/function_records.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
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
    if (cause == ENOTEMPTY || cause == EEXIST || cause == ENOTDIR)
        return fail(error, "%s/%s is in the way of the archive; move it elsewhere", folder, name);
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

/* The anchor goes first. The program may have put files of its own beside the archive. */
static void remove_archive(const char *folder) {
    static const char *const names[] = {"traces.otf2", "traces.def", "traces"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        remove_in(folder, names[i]);
    for (size_t number = 2;; number++) {
        char name[32];
        snprintf(name, sizeof name, "job-%zu/traces.otf2", number);
        if (!exists_in(folder, name))
            break;
        *strchr(name, '/') = '\0';
        remove_in(folder, name);
    }
}

static void remove_snapshot(const char *folder) {
    char *snapshot = string_format("%s/snapshot", folder);
    if (exists_in(snapshot, "traces.otf2")) {
        remove_archive(snapshot);
        remove_in(snapshot, BASIS_FILE);
        rmdir(snapshot);
    }
    free(snapshot);
}

/* A folder cannot be renamed over one that holds a file, so only the first converter succeeds. */
bool place_archive(const char *folder, const char *staging, struct error *error) {
    if (exists_in(folder, PLACED_FOLDER "/" BASIS_FILE) &&
        !exists_in(folder, PLACED_FOLDER "/traces.otf2")) {
        remove_archive(folder);
        remove_in(folder, PLACED_FOLDER);
    }
    remove_snapshot(folder);
    int cause = exists_in(folder, "traces.otf2") ? 0 : move(staging, "", folder, PLACED_FOLDER);
    return resume_placing(folder, error) &&
           (exists_in(folder, "traces.otf2") ||
            fail(error, "cannot create %s/traces.otf2: %s", folder, strerror(cause)));
}

bool place_snapshot(const char *folder, const char *staging, struct error *error) {
    remove_snapshot(folder);
    int cause = move(staging, "", folder, "snapshot");
    return cause == 0 || exists_in(folder, "snapshot/traces.otf2") ||
           fail(error, "cannot create %s/snapshot: %s", folder, strerror(cause));
}

/* A job may write into a folder named logs too, so only names of ours are removed. */
static bool is_ours(const char *logs, const char *name) {
    static const char *const patterns[] = {"recorder",
                                           "joined",
                                           "running",
                                           "converter",
                                           "launch",
                                           FILTER_COPY,
                                           "excluded-????????????????",
                                           "libgomp.so.1",
                                           "libgomp-*",
                                           ".archive-*",
                                           MADE_FOLDER_FILE};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (fnmatch(patterns[i], name, 0) == 0)
            return true;
    char *header = string_format("%s/process", name);
    bool is_process = fnmatch("*-[0-9]*-[0-9]*[0-9]", name, 0) == 0 && exists_in(logs, header);
    free(header);
    return is_process;
}

/* What was placed goes last, since until then it keeps other converters from placing theirs. */
void remove_logs(const char *folder) {
    char *logs = string_format("%s/logs", folder);
    DIR *files = opendir(logs);
    for (const struct dirent *entry; files && (entry = readdir(files));)
        if (is_ours(logs, entry->d_name))
            remove_in(logs, entry->d_name);
    if (files)
        closedir(files);
    remove_snapshot(folder);
    remove_in(folder, PLACED_FOLDER);
    rmdir(logs);
    free(logs);
}
