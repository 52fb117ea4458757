#include "otf2/archive/fingerprints.h"

#include "base/checksum.h"
#include "otf2/archive/archive.h"
#include "otf2/archive/contents.h"
#include "otf2/archive/mappings.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* The lowest bits of a file's `inode`. */
enum { IS_NOTED = 1, IS_NEW = 2 };

static uint64_t inode_fingerprint(const struct stat *status) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    return hash_bytes(facts, sizeof facts, 0) << 2 | IS_NOTED;
}

/* Lustre keeps whole seconds, and other file systems the kernel's ticks. */
static bool is_new(const struct stat *status) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    double age = difftime(now.tv_sec, status->st_ctim.tv_sec) +
                 (double)(now.tv_nsec - status->st_ctim.tv_nsec) * 1e-9;
    return age < (status->st_ctim.tv_nsec == 0 ? 2 : 0.02);
}

static bool is_as_noted(const struct file_fingerprint *noted, const struct stat *status) {
    return inode_fingerprint(status) == (noted->inode & ~(uint64_t)IS_NEW);
}

/* Returns false if the file was not read to its end. */
static bool add_content(uint64_t *sum, int file, size_t size, const cancel_token *cancel) {
    enum { PIECE = 256 << 10 };
    uint8_t *piece = memory_resize(NULL, SMALLER(size, PIECE), 1);
    for (size_t count; (count = SMALLER(size, PIECE)) > 0; size -= count) {
        if (cancelled(cancel) || read(file, piece, count) != (ssize_t)count)
            break;
        *sum = checksum_add(*sum, piece, count);
    }
    free(piece);
    return size == 0;
}

uint64_t fingerprint_of_definitions(const struct archive *archive) {
    const char *const paths[] = {archive->anchor.path, archive->anchor.definitions};
    uint64_t sum = 0;
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        struct stat status;
        int file = open_regular_file(AT_FDCWD, paths[i], &status);
        bool is_read = file >= 0 && add_content(&sum, file, (size_t)status.st_size, NULL);
        sum = hash_bytes(&is_read, sizeof is_read, sum);
        if (file >= 0)
            close(file);
    }
    return sum;
}

static struct file_fingerprint *slot_of(const struct archive *archive, uint32_t lane,
                                        const char *extension) {
    struct lane_fingerprints *fingerprints = &archive->lane_fingerprints[lane];
    return strcmp(extension, "def") == 0 ? &fingerprints->definitions : &fingerprints->events;
}

void fingerprint_note(const struct archive *archive, uint32_t lane, const char *extension,
                      const struct stat *status) {
    struct file_fingerprint *slot = slot_of(archive, lane, extension);
    if (slot->inode != 0)
        return;
    uint64_t size = status ? (uint64_t)status->st_size + 1 : -(uint64_t)errno;
    uint64_t inode = status ? inode_fingerprint(status) | (is_new(status) ? IS_NEW : 0) : IS_NOTED;
    atomic_compare_exchange_strong(&slot->size, &(uint64_t){0}, size);
    atomic_compare_exchange_strong(&slot->inode, &(uint64_t){0}, inode);
}

static const struct file_fingerprint *fingerprint_of_file(const struct archive *archive,
                                                          uint32_t lane, const char *extension) {
    if (slot_of(archive, lane, extension)->inode == 0) {
        struct stat status;
        bool exists = archive_stat_lane_file(archive, lane, extension, &status);
        fingerprint_note(archive, lane, extension, exists ? &status : NULL);
    }
    return slot_of(archive, lane, extension);
}

struct fingerprint fingerprint_as_read(const struct archive *archive, uint32_t lane) {
    const struct file_fingerprint *events = fingerprint_of_file(archive, lane, "evt");
    const struct file_fingerprint *definitions = fingerprint_of_file(archive, lane, "def");
    const uint64_t sizes[] = {events->size, definitions->size};
    const uint64_t inodes[] = {events->inode, definitions->inode};
    return (struct fingerprint){
        .sizes = hash_bytes(sizes, sizeof sizes, 0),
        .inodes = (inodes[0] | inodes[1]) & IS_NEW ? 0 : hash_bytes(inodes, sizeof inodes, 0) | 1,
        .content = archive->lane_fingerprints[lane].content,
    };
}

static bool add_lane_file(uint64_t *sum, const struct archive *archive, uint32_t lane,
                          const char *extension, const cancel_token *cancel) {
    size_t size = 0;
    int file = archive_open_lane_file(archive, lane, extension, &size);
    const struct file_fingerprint *noted = slot_of(archive, lane, extension);
    if (file < 0)
        return noted->inode == IS_NOTED;
    struct stat status;
    bool is_read = add_content(sum, file, size, cancel) && fstat(file, &status) == 0 &&
                   is_as_noted(noted, &status);
    close(file);
    return is_read;
}

uint64_t fingerprint_read_content(const struct archive *archive, uint32_t lane,
                                  const cancel_token *cancel) {
    _Atomic uint64_t *content = &archive->lane_fingerprints[lane].content;
    uint64_t sum = 0;
    if (*content == 0 && add_lane_file(&sum, archive, lane, "evt", cancel) &&
        add_lane_file(&sum, archive, lane, "def", cancel))
        *content = LARGER(sum, 1);
    return *content;
}

bool fingerprint_is_outdated(const struct archive *archive, uint32_t lane, size_t *size) {
    struct stat status;
    if (!archive_stat_lane_file(archive, lane, "evt", &status))
        return false;
    *size = (size_t)status.st_size;
    return !is_as_noted(fingerprint_of_file(archive, lane, "evt"), &status);
}
