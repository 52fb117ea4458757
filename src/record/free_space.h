/* How much the user may still write on a file's disk. */
#ifndef TVIEW_RECORD_FREE_SPACE_H
#define TVIEW_RECORD_FREE_SPACE_H

#include "base/common.h"

#include <sys/quota.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

static inline uint64_t left_of_quota(int file, int type, unsigned id) {
#ifdef SYS_quotactl_fd
    struct dqblk quota = {0};
    syscall(SYS_quotactl_fd, file, QCMD((unsigned)Q_GETQUOTA, type), id, &quota);
    uint64_t limit = (quota.dqb_bsoftlimit ? quota.dqb_bsoftlimit : quota.dqb_bhardlimit) * 1024;
    if (limit > 0)
        return limit - SMALLER(quota.dqb_curspace, limit);
#endif
    (void)file, (void)type, (void)id;
    return UINT64_MAX;
}

/* In bytes; UINT64_MAX if nothing tells. statvfs knows a project's quota, but not a user's or a
 * group's. It is safe in a signal handler. */
static inline uint64_t free_space(int file) {
    struct statvfs disk;
    bool has_size = fstatvfs(file, &disk) == 0 && disk.f_blocks > 0;
    uint64_t of_user = left_of_quota(file, USRQUOTA, geteuid());
    uint64_t of_group = left_of_quota(file, GRPQUOTA, getegid());
    return SMALLER(has_size ? (uint64_t)disk.f_bavail * disk.f_frsize : UINT64_MAX,
                   SMALLER(of_user, of_group));
}

#endif
