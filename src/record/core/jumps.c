/* A signal handler that jumps may leave the recorder in the middle of a record. */
#include "record/jumps.h"

#include "record/core/core.h"

/* Past a record's end, a reader must find a word that is 0. */
void recover_log(struct log *log) {
    for (size_t i = SMALLER((size_t)(log->end - log->next), MOST_RECORD_WORDS); i-- > 0;)
        if (log->next[i])
            log->next[i] = 0;
    atomic_signal_fence(memory_order_seq_cst);
    log->is_busy = false;
}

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
