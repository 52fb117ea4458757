/* A signal handler that jumps may leave the recorder in the middle of a record. */
#include "record/jumps.h"

#include "record/core/core.h"

static void note_jump(uint64_t target) {
    struct log *log = tview_passive_log();
    if (!log || log->is_closed)
        return;
    if (log->is_busy && log->is_busy < target)
        recover_log(log);
    /* The jump may have left tview_log_usage. */
    if (log->usage_due == UINT64_MAX)
        log->usage_due = 0;
}

DEFINE_JUMPS(note_jump)
