/* Writes a running thread's sample. Any handler of the program's can interrupt that, and may jump
 * away, as a timeout does; the log is then put in order. Declared in sampler.h. */
#include "record/jumps.h"

#include "record/samples/sampler.h"

static THREAD_LOCAL struct {
    volatile uint64_t frame; /* Of the write_sample that is under way, or 0. */
    struct stack_bounds stack;
    struct log log_before;
    int cancel_state;
} own;

static bool is_within(uint64_t address, uint64_t low, uint64_t high) {
    return address >= low && address < high;
}

/* Drops what was half written, and a piece of the log that was half taken up. */
static void repair_log(void) {
    struct log *log = &tview_thread_log;
    const struct log *before = &own.log_before;
    log->is_busy = true;
    if (log->file_size == before->file_size) {
        if (!is_within((uintptr_t)log->next, (uintptr_t)before->next, (uintptr_t)(before->end + 1)))
            log->next = before->next;
        log->end = before->end;
        log->mapping = before->mapping;
        log->mapping_size = before->mapping_size;
    }
    if (log->mapping)
        memset(log->next, 0, (size_t)(log->end + 1 - log->next) * sizeof *log->next);
    log->usage_due = 0;
    atomic_signal_fence(memory_order_seq_cst);
    log->is_busy = false;
    own.frame = 0;
    if (own.cancel_state == PTHREAD_CANCEL_ENABLE)
        pthread_setcancelstate(PTHREAD_CANCEL_ENABLE, NULL);
}

/* A handler may have a stack of its own, so only the thread's stack tells what has been left. */
static void repair_if_left(uint64_t stack_pointer) {
    if (own.frame && is_within(stack_pointer, own.stack.low, own.stack.high) &&
        !is_within(own.frame, stack_pointer + 1, own.stack.high))
        repair_log();
}

void write_sample(uint64_t time, const uint64_t *frames, size_t count, struct stack_bounds stack) {
    uint64_t frame = (uintptr_t)__builtin_frame_address(0);
    repair_if_left(frame); /* By an exception, or by setcontext. */
    if (own.frame || tview_thread_log.is_busy)
        return;
    own.stack = stack;
    own.log_before = tview_thread_log;
    own.cancel_state = PTHREAD_CANCEL_DISABLE;
    atomic_signal_fence(memory_order_seq_cst);
    own.frame = frame;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &own.cancel_state);
    log_append(&tview_thread_log, LOG_SAMPLE, time, 0, frames, count, true);
    pthread_setcancelstate(own.cancel_state, NULL);
    own.frame = 0;
}

DEFINE_JUMPS(repair_if_left)
