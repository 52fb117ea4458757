#include "otf2/archive/mappings.h"

#include "base/files/mapping_guard.h"
#include "otf2/archive/archive.h"
#include "otf2/archive/contents.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_MAPPINGS = 16384, SMALL_FILE = 1 << 20 };

struct mapping {
    void *data;
    size_t size;
    struct mapping_guard *guard;
    unsigned users;
    TAILQ_ENTRY(mapping) idle_link;
};

struct mappings {
    pthread_mutex_t lock;
    TAILQ_HEAD(, mapping) idle; /* Mapped but not in use, the oldest first. */
    size_t mapped_count;
    size_t mapped_bytes;
    size_t byte_limit;
    struct mapping *lanes;
    atomic_bool were_cut;
};

size_t mappings_default_limit(void) {
    struct rlimit address_space = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &address_space);
    return address_space.rlim_cur / 8;
}

struct mappings *mappings_new(size_t lane_count, size_t byte_limit) {
    struct mappings *mappings = memory_new(1, sizeof *mappings);
    mappings->lanes = memory_new(lane_count, sizeof *mappings->lanes);
    pthread_mutex_init(&mappings->lock, NULL);
    TAILQ_INIT(&mappings->idle);
    mappings->byte_limit = byte_limit;
    return mappings;
}

static void unmap_oldest(struct mappings *mappings) {
    struct mapping *oldest = TAILQ_FIRST(&mappings->idle);
    TAILQ_REMOVE(&mappings->idle, oldest, idle_link);
    mapping_guard_free(oldest->guard);
    oldest->data = NULL;
    mappings->mapped_count--;
    mappings->mapped_bytes -= oldest->size;
}

static void unmap_idle(struct mappings *mappings) {
    pthread_mutex_lock(&mappings->lock);
    while (!TAILQ_EMPTY(&mappings->idle))
        unmap_oldest(mappings);
    pthread_mutex_unlock(&mappings->lock);
}

void mappings_free(struct mappings *mappings) {
    if (!mappings)
        return;
    unmap_idle(mappings);
    pthread_mutex_destroy(&mappings->lock);
    free(mappings->lanes);
    free(mappings);
}

bool mappings_were_cut(const struct mappings *mappings) {
    return atomic_load(&mappings->were_cut);
}

int open_regular_file(int folder, const char *path, struct stat *status) {
    int file =
        openat(folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* A FIFO must not block us. */
    *status = (struct stat){0};
    if (file >= 0 && (fstat(file, status) != 0 || !S_ISREG(status->st_mode))) {
        close(file);
        errno = S_ISDIR(status->st_mode) ? EISDIR : ENODEV;
        return -1;
    }

    return file;
}

/* An empty file cannot be mapped, and leaves `data` NULL. */
static int map_file(const struct archive *archive, uint32_t lane, struct mapping *fresh) {
    int file = archive_open_lane_file(archive, lane, "evt", &fresh->size);
    if (file < 0)
        return errno;
    if (fresh->size > 0)
        fresh->data = mmap(NULL, fresh->size, PROT_READ, MAP_PRIVATE, file, 0);
    int failure = fresh->data == MAP_FAILED ? errno : 0;
    close(file);
    return failure;
}

/* Takes the lane's mapping if it has one, or else installs `fresh`, if that is given. */
static bool take(struct mappings *mappings, uint32_t lane, const struct mapping *fresh,
                 struct mapped_file *file) {
    struct mapping *mapping = &mappings->lanes[lane];
    pthread_mutex_lock(&mappings->lock);
    if (mapping->data) {
        if (mapping->users == 0)
            TAILQ_REMOVE(&mappings->idle, mapping, idle_link);
        if (fresh && fresh->data)
            munmap(fresh->data, fresh->size); /* Another thread was faster. */
    } else if (fresh && fresh->data) {
        mapping->data = fresh->data;
        mapping->size = fresh->size;
        mapping->guard = mapping_guard_new(fresh->data, fresh->size, &mappings->were_cut);
        mappings->mapped_count++;
        mappings->mapped_bytes += fresh->size;
    }
    bool taken = mapping->data || fresh;
    mapping->users += taken;
    static uint8_t nothing[1];
    *file = mapping->data ? (struct mapped_file){mapping->data, mapping->size}
                          : (struct mapped_file){nothing, 0};
    pthread_mutex_unlock(&mappings->lock);
    return taken;
}

int mapping_acquire(const struct archive *archive, uint32_t lane, struct mapped_file *file) {
    if (take(archive->mappings, lane, NULL, file))
        return 0;
    /* Outside the lock: on a parallel file system, an open takes milliseconds. */
    struct mapping fresh = {0};
    int failure = map_file(archive, lane, &fresh);
    if (failure == ENOMEM) {
        unmap_idle(archive->mappings);
        failure = map_file(archive, lane, &fresh);
    }
    if (failure == ENOMEM)
        memory_exhausted();
    if (!failure)
        take(archive->mappings, lane, &fresh, file);
    return failure;
}

void mapping_release(const struct archive *archive, uint32_t lane) {
    struct mappings *mappings = archive->mappings;
    struct mapping *mapping = &mappings->lanes[lane];
    pthread_mutex_lock(&mappings->lock);
    if (--mapping->users == 0 && mapping->data)
        TAILQ_INSERT_TAIL(&mappings->idle, mapping, idle_link);
    while (!TAILQ_EMPTY(&mappings->idle) && (mappings->mapped_count > MOST_MAPPINGS ||
                                             mappings->mapped_bytes > mappings->byte_limit))
        unmap_oldest(mappings);
    pthread_mutex_unlock(&mappings->lock);
}

void mapping_prefetch(const struct archive *archive, uint32_t lane) {
    struct mapped_file file;
    if (mapping_acquire(archive, lane, &file) != 0)
        return;
    /* In a large file, this would keep the kernel's own reading ahead from using large pages. */
    if (file.size > 0 && file.size <= SMALL_FILE)
        madvise(file.data, file.size, MADV_WILLNEED);
    mapping_release(archive, lane);
}

void mapping_expect_scan(struct mapped_file file, bool is_scanned) {
    if (file.size > SMALL_FILE)
        madvise(file.data, file.size, is_scanned ? MADV_SEQUENTIAL : MADV_NORMAL);
}
