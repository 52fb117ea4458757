#include "load/cache/cache.h"

#include "base/text/text.h"
#include "base/text/units.h"
#include "load/cache/index_writer.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define INDEX_ENDING ".tview-index"

enum { ABANDONED_AFTER_SECONDS = 3600 };

char *index_path_beside(const struct archive *archive) {
    return string_format("%s" INDEX_ENDING, archive_stem(archive));
}

char *index_path_in_cache(const struct archive *archive, struct error *error) {
    const char *base = getenv("XDG_CACHE_HOME");
    bool is_set = base && *base == '/';
    base = is_set ? base : getenv("HOME");
    if (!base || !*base) {
        fail(error, "neither XDG_CACHE_HOME nor HOME is set");
        return NULL;
    }
    char *anchor = realpath(archive_path(archive), NULL);
    if (!anchor) {
        fail(error, "%s: %s", archive_path(archive), strerror(errno));
        return NULL;
    }
    char *path = string_format("%s%s/tview/%016" PRIx64 INDEX_ENDING, base, is_set ? "" : "/.cache",
                               hash_bytes(anchor, strlen(anchor), 0));
    free(anchor);
    return path;
}

bool cache_make_folder(const char *path, struct error *error) {
    char *folder = string_copy(path);
    bool success = true;
    for (char *end = strchr(folder + 1, '/'); end && success; end = strchr(end + 1, '/')) {
        *end = '\0';
        success = access(folder, F_OK) == 0 || mkdir(folder, 0700) == 0 || errno == EEXIST ||
                  fail(error, "cannot make %s: %s", folder, strerror(errno));
        *end = '/';
    }
    free(folder);
    return success;
}

struct cached_file {
    char *name;
    uint64_t size;
    struct timespec used;
};

typedef ARRAY(struct cached_file) cached_files;

/* It removes what a killed tview left unfinished. What others are writing now is not listed. */
static cached_files list_files(DIR *folder) {
    cached_files files = {0};
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct stat status;
        if (!strstr(entry->d_name, INDEX_ENDING) ||
            fstatat(dirfd(folder), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        if (!text_ends_with(entry->d_name, UNFINISHED_ENDING))
            array_push(&files, (struct cached_file){string_copy(entry->d_name),
                                                    (uint64_t)status.st_size, status.st_mtim});
        else if (time(NULL) - status.st_mtim.tv_sec > ABANDONED_AFTER_SECONDS)
            unlinkat(dirfd(folder), entry->d_name, 0);
    }
    return files;
}

static int compare_latest_first(const void *left, const void *right) {
    const struct timespec *a = &((const struct cached_file *)left)->used;
    const struct timespec *b = &((const struct cached_file *)right)->used;
    return a->tv_sec != b->tv_sec ? COMPARE(b->tv_sec, a->tv_sec) : COMPARE(b->tv_nsec, a->tv_nsec);
}

/* An older file of the same path goes too. A process that has a file mapped keeps it. */
static void trim_folder(const char *path, uint64_t room) {
    const char *own_name = strrchr(path, '/') + 1;
    char *folder_path = string_format("%.*s", (int)(own_name - path), path);
    DIR *folder = opendir(folder_path);
    free(folder_path);
    if (!folder)
        return;
    cached_files files = list_files(folder);
    array_sort(&files, compare_latest_first);
    uint64_t total = 0;
    array_each(file, &files) {
        bool is_own = strcmp(file->name, own_name) == 0;
        total += is_own ? 0 : file->size;
        if (is_own || total > room)
            unlinkat(dirfd(folder), file->name, 0);
        free(file->name);
    }
    array_free(&files);
    closedir(folder);
}

bool cache_make_room(const char *path, uint64_t size, uint64_t limit, struct error *error) {
    if (size > limit)
        return fail(error,
                    "it takes %s, and the cache may hold %s; raise " CACHE_LIMIT_VARIABLE
                    ", or use `tview index --beside`",
                    format_bytes((double)size).text, format_bytes((double)limit).text);
    if (!cache_make_folder(path, error))
        return false;
    trim_folder(path, limit - size);
    return true;
}

void cache_note_use(const char *path) {
    utimensat(AT_FDCWD, path, NULL, 0);
}

/* Returns -1 on failure. */
static int open_receipt(const struct archive *archive, int flags) {
    struct error ignored;
    char *index = index_path_in_cache(archive, &ignored);
    if (!index)
        return -1;
    char *path = string_format("%s.receipt", index);
    if (flags & O_CREAT)
        cache_make_folder(path, &ignored);
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW, 0600);
    free(path);
    free(index);
    return file;
}

bool cache_has_receipt(const struct archive *archive, uint64_t receipt) {
    int file = open_receipt(archive, O_RDONLY);
    if (file < 0)
        return false;
    uint64_t found = 0;
    bool fits = read(file, &found, sizeof found) == sizeof found && found == receipt;
    if (fits)
        futimens(file, NULL);
    close(file);
    return fits;
}

void cache_keep_receipt(const struct archive *archive, uint64_t receipt) {
    int file = open_receipt(archive, O_WRONLY | O_CREAT);
    if (file < 0)
        return;
    (void)!write(file, &receipt, sizeof receipt);
    close(file);
}
