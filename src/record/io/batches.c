/* Sums short calls in a row into one record, for as long as that is the log's last. A call is noted
 * there before it is made, so that one which hangs is seen. Declared in io.h. */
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

/* While the log is held, a signal handler that logs cannot unmap the batch. */
static void hold(struct log *log, bool holds) {
    atomic_signal_fence(memory_order_seq_cst);
    log->is_busy = holds;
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

/* The call's run in the batch, which grows if need be; or NULL if the batch is over. */
static uint64_t *find_run(struct log *log, const struct io_call *call, uint64_t time) {
    if (!is_last_record(log) || batch.fields[BATCH_OPEN_SINCE] ||
        time > batch.fields[BATCH_END] + LONGEST_STEP_NS || time > batch.begin + LONGEST_BATCH_NS)
        return NULL;
    uint64_t *run = batch.fields + BATCH_FIELDS;
    for (; run < log->next; run += RUN_FIELDS)
        if (run[RUN_SITE] == call->site && run[RUN_HANDLE] == call->handle &&
            run[RUN_FUNCTION] == call->function)
            return run;
    if (batch.count == BATCH_FIELDS + MOST_RUNS * RUN_FIELDS || log->end - run < RUN_FIELDS)
        return NULL;
    /* The head comes first: past a record's end, a reader must find a word that is 0. */
    batch.count += RUN_FIELDS;
    batch.fields[-RECORD_HEAD_WORDS] =
        record_head(LOG_IO_BATCH, RECORD_HEAD_WORDS + batch.count, 0);
    atomic_thread_fence(memory_order_release);
    fill_run(run, call);
    log->next += RUN_FIELDS;
    return run;
}

static void begin_batch(struct log *log, const struct io_call *call) {
    uint64_t fields[BATCH_FIELDS + RUN_FIELDS] = {call->begin, call->begin, BATCH_FIELDS};
    fill_run(fields + BATCH_FIELDS, call);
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

void begin_io(struct io_call *call) {
    struct log *log = log_of(call);
    if (!log)
        return;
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

void begin_copy(struct io_call *call, size_t bytes) {
    struct log *log = log_of(call);
    if (!log)
        return;
    struct timespec last_tick;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &last_tick);
    hold(log, true);
    uint64_t *run = find_run(log, call, nanoseconds_of(last_tick));
    if (run) {
        run[RUN_COUNT]++;
        run[RUN_BYTES] += bytes;
        call->handle = 0;
    }
    hold(log, false);
    if (!run)
        begin_io(call);
}

static void end_at(const struct io_call *call, uint64_t end, uint64_t bytes) {
    struct log *log = tview_passive_log();
    if (!log)
        return;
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
    begin_batch(log, call);
    end_at(call, end, 0);
}
