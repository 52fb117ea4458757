/* Sums short calls in a row into one record, for as long as that is the log's last. A call is noted
 * there before it is made, so that one which hangs is seen. Declared in io.h. */
#include "record/jumps.h"

#include "record/io/io.h"

enum {
    LONGEST_BATCH_NS = 10000000,
    LONGEST_STEP_NS = 1000000, /* A longer call or pause ends a batch. */
    MOST_RUNS = 32,
};

static THREAD_LOCAL struct {
    uint64_t *fields;
    size_t count;
    size_t log_size; /* Another piece of the log may come to lie at the same address. */
    uint64_t begin;
} batch;

/* The call that is under way, for a jump that leaves it. */
static THREAD_LOCAL struct {
    volatile uintptr_t frame; /* 0 without one. */
    uint32_t handle;
    enum io_function function;
} open_call;

/* While the log is held, a signal handler that logs cannot unmap the batch. */
static inline void hold(struct log *log, bool holds) {
    atomic_signal_fence(memory_order_seq_cst);
    log->is_busy = holds ? BUSY_FRAME : 0;
    atomic_signal_fence(memory_order_seq_cst);
}

static bool is_last_record(const struct log *log) {
    return batch.fields && log->next == batch.fields + batch.count &&
           log->file_size == batch.log_size;
}

static void fill_run(uint64_t *run, const struct io_call *call) {
    memcpy(run, (uint64_t[RUN_FIELDS]){call->handle, call->function, call->site},
           RUN_FIELDS * sizeof *run);
}

static uint64_t *existing_run(const struct log *log, const struct io_call *call) {
    for (uint64_t *run = batch.fields + BATCH_FIELDS; run < log->next; run += RUN_FIELDS)
        if (run[RUN_SITE] == call->site && run[RUN_HANDLE] == call->handle &&
            run[RUN_FUNCTION] == call->function)
            return run;
    return NULL;
}

/* The call's run in the batch, which grows if need be; or NULL if the batch is over. */
static uint64_t *find_run(struct log *log, const struct io_call *call, uint64_t time) {
    if (!is_last_record(log) || batch.fields[BATCH_OPEN_SINCE] ||
        time > batch.fields[BATCH_END] + LONGEST_STEP_NS || time > batch.begin + LONGEST_BATCH_NS)
        return NULL;
    uint64_t *run = existing_run(log, call);
    if (run)
        return run;
    run = log->next;
    if (batch.count == BATCH_FIELDS + MOST_RUNS * RUN_FIELDS || log->end - run < RUN_FIELDS)
        return NULL;
    /* The run begins as padding, so that the log is whole wherever a kill or a jump comes. */
    *run = record_head(LOG_PADDING, 1, RUN_FIELDS);
    atomic_thread_fence(memory_order_release);
    log->next += RUN_FIELDS;
    atomic_thread_fence(memory_order_release);
    batch.fields[-RECORD_HEAD_WORDS] =
        record_head(LOG_IO_BATCH, RECORD_HEAD_WORDS + batch.count + RUN_FIELDS, 0);
    atomic_thread_fence(memory_order_release);
    fill_run(run, call);
    batch.count += RUN_FIELDS;
    return run;
}

static void begin_batch(struct log *log, const struct io_call *call) {
    uint64_t fields[BATCH_FIELDS + RUN_FIELDS] = {call->begin, call->begin, BATCH_FIELDS};
    fill_run(fields + BATCH_FIELDS, call);
    tview_log_take_over(call->begin);
    uint64_t *record =
        log_append(log, LOG_IO_BATCH, call->begin, 0, fields, COUNT_OF(fields), log->next != NULL);
    hold(log, true);
    batch.fields = record ? record + RECORD_HEAD_WORDS : NULL;
    batch.count = COUNT_OF(fields);
    batch.log_size = log->file_size;
    batch.begin = call->begin;
    hold(log, false);
}

static struct log *log_of(struct io_call *call) {
    struct log *log = call->handle ? log_for_io(call->site) : NULL;
    call->handle = log ? call->handle : 0;
    return log;
}

/* The call lies in its wrapper's frame. */
static void note_open_call(const struct io_call *call) {
    open_call.handle = call->handle;
    open_call.function = call->function;
    open_call.frame = (uintptr_t)call;
}

void begin_io(struct io_call *call) {
    struct log *log = log_of(call);
    if (!log)
        return;
    note_open_call(call);
    hold(log, true);
    call->begin = record_now();
    const uint64_t *run = find_run(log, call, call->begin);
    if (run) {
        batch.fields[BATCH_OPEN_RUN] = (uint64_t)(run - batch.fields);
        __atomic_store_n(&batch.fields[BATCH_OPEN_SINCE], call->begin, __ATOMIC_RELEASE);
    }
    hold(log, false);
    if (!run)
        begin_batch(log, call);
}

static NEVER_INLINE void log_copy(enum io_function function, uint64_t site, uint32_t handle,
                                  uint64_t bytes) {
    struct io_call call = {function, site, handle, 0};
    begin_io(&call);
    end_io(&call, (int64_t)bytes);
}

void count_copy(enum io_function function, uint64_t site, uint32_t handle, uint64_t bytes) {
    struct log *log = tview_thread_log.next ? &tview_thread_log : tview_passive_log();
    uint64_t *run = NULL;
    if (log && !log->is_busy && !open_frame &&
        !atomic_load_explicit(&tview_has_stopped, memory_order_relaxed)) {
        hold(log, true);
        if (is_last_record(log))
            run = existing_run(log, &(struct io_call){function, site, handle, 0});
        if (run) {
            run[RUN_COUNT]++;
            run[RUN_BYTES] += bytes;
        }
        hold(log, false);
    }
    if (!run)
        log_copy(function, site, handle, bytes);
}

static void end_at(const struct io_call *call, uint64_t end, uint64_t bytes) {
    struct log *log = tview_passive_log();
    if (!log) {
        open_call.frame = 0;
        return;
    }
    hold(log, true);
    bool is_merged = is_last_record(log) && batch.fields[BATCH_OPEN_SINCE] == call->begin &&
                     end - call->begin < LONGEST_STEP_NS;
    if (is_merged) {
        uint64_t *run = batch.fields + batch.fields[BATCH_OPEN_RUN];
        batch.fields[BATCH_END] = end;
        run[RUN_COUNT]++;
        run[RUN_TIME] += end - call->begin;
        run[RUN_BYTES] += bytes;
        batch.fields[BATCH_OPEN_SINCE] = 0;
    }
    hold(log, false);
    if (!is_merged)
        log_append(log, LOG_IO_RETURN, end, call->handle, (const uint64_t[]){call->function, bytes},
                   2, log->next != NULL);
    open_call.frame = 0;
}

void end_io(const struct io_call *call, int64_t bytes) {
    if (call->handle)
        end_at(call, record_now(), (uint64_t)LARGER(bytes, 0));
}

void end_open(struct io_call *call, int descriptor) {
    uint64_t end = record_now();
    call->handle = open_handle(descriptor, call);
    struct log *log = log_of(call);
    if (!log)
        return;
    note_open_call(call);
    begin_batch(log, call);
    end_at(call, end, 0);
}

static void end_abandoned_call(uint64_t target) {
    if (!open_call.frame || open_call.frame >= target)
        return;
    struct log *log = tview_passive_log();
    if (log && log->next)
        log_append(log, LOG_IO_RETURN, record_now(), open_call.handle,
                   (const uint64_t[]){open_call.function, 0}, 2, true);
    open_call.frame = 0;
}

DEFINE_JUMPS(end_abandoned_call)
