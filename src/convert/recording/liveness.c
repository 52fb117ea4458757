#include "convert/recording/liveness.h"

#include "base/memory.h"
#include "record/launchers.h"

#include <errno.h>
#include <signal.h>
#include <sys/file.h>

/* NFS gives an exclusive lock only on a file that is open for writing. */
int open_to_test_lock(const char *path) {
    int file = open(path, O_RDWR | O_CLOEXEC);
    return file >= 0 ? file : open(path, O_RDONLY | O_CLOEXEC);
}

static bool is_zombie(int32_t pid) {
    char *path = string_format("/proc/%d/stat", pid);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    char status[128] = "";
    const char *name_end = read(file, status, sizeof status - 1) > 0 ? strrchr(status, ')') : NULL;
    if (file >= 0)
        close(file);
    free(path);
    return name_end && strncmp(name_end, ") Z", 3) == 0;
}

/* Many parallel file systems keep locks within each node, and some only pretend to have them. So a
 * free lock counts only on the writer's own machine, and only if its process is gone too. */
enum liveness liveness_of(int file, const char *boot, int32_t pid) {
    if (flock(file, LOCK_EX | LOCK_NB) != 0)
        return errno == EWOULDBLOCK ? LIVES : MAY_LIVE;
    flock(file, LOCK_UN);
    struct boot_id own = own_boot_id();
    size_t length = strlen(own.text);
    if (strcspn(boot, " ") != length || strncmp(boot, own.text, length) != 0)
        return MAY_LIVE;
    bool is_gone = pid <= 0 || (kill(pid, 0) != 0 && errno == ESRCH) || is_zombie(pid);
    return is_gone ? HAS_ENDED : MAY_LIVE;
}
