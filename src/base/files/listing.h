/* Lists a folder without allocating, so also in a signal handler. It is inline, since the
 * recorder's libraries do not link to the rest of tview. */
#ifndef TVIEW_BASE_FILES_LISTING_H
#define TVIEW_BASE_FILES_LISTING_H

#include <dirent.h>
#include <stdbool.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline bool is_dots(const char *name) {
    return strcmp(name, ".") == 0 || strcmp(name, "..") == 0;
}

/* Visits all names but "." and "..". Returns whether every visit returned true. */
static inline bool visit_names(int folder, bool (*visit)(int folder, const char *name)) {
    bool success = true;
    struct dirent64 room[4];
    for (long size;
         (size = syscall(SYS_getdents64, folder, room, sizeof room - sizeof *room)) > 0;) {
        for (long offset = 0; offset < size;) {
            const struct dirent64 *entry = (const void *)((const char *)room + offset);
            success &= is_dots(entry->d_name) || visit(folder, entry->d_name);
            offset += entry->d_reclen;
        }
    }
    return success;
}

#endif
