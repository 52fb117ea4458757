/* Explicit tasks. libgomp gets a body of ours, and the task's data behind a header that tells which
 * task it is. */
#include "record/gomp/gomp.h"

#include <alloca.h>

/* From gomp-constants.h. */
enum {
    HAS_DEPENDENCES = 1 << 3,
    COUNTS_UP = 1 << 8,
    HAS_GRAINSIZE = 1 << 9,
    HAS_NO_GROUP = 1 << 11,
    HAS_REDUCTION = 1 << 12,
    IS_DETACHED = 1 << 13,
    IS_STRICT = 1 << 14
};
enum { OBJECT_IN = 1, OBJECT_OUT, OBJECT_INOUT };

typedef void copy_function(void *to, void *from);

/* How libgomp shares out a taskloop's iterations. */
struct shares {
    uint64_t start;
    uint64_t stride;
    uint64_t size;
    uint64_t larger; /* So many of the first tasks have one iteration more. */
    bool counts_up;
};

struct header {
    /* libgomp takes these for the first words of the program's data. It writes the event of a
     * detached task or the bounds of a taskloop's task, and reads a taskloop's reductions from the
     * third. */
    uint64_t words[3];
    size_t written_words;
    size_t data_offset;
    const struct runtime *runtime;
    body_function *body;
    copy_function *copy;
    void *original;
    uint64_t task;        /* A taskloop's first. */
    struct shares shares; /* Its size is 0 for a single task. */
};

/* If libgomp does not defer a task, it waits for the task's dependences while creating it. */
struct dependent_task {
    uint64_t task;
    uint64_t time;
    uint64_t address;
    bool is_waited_for;
};

static uint64_t task_in(const struct header *header) {
    const struct shares *shares = &header->shares;
    if (shares->size == 0)
        return header->task;
    uint64_t distance = header->words[0] - shares->start;
    uint64_t first = (shares->counts_up ? distance : -distance) / shares->stride;
    return header->task + (first < shares->larger * (shares->size + 1)
                               ? first / (shares->size + 1)
                               : (first - shares->larger) / shares->size);
}

/* The wait shows only once a task starts inside the creation. */
static void log_wait_for(struct dependent_task *dependent, uint64_t starting) {
    if (!dependent->is_waited_for) {
        log_before_enter(dependent->time);
        log_fields(LOG_OMP_BEGIN, dependent->time, CONSTRUCT_TASKWAIT, running.task,
                   dependent->address);
    }
    dependent->is_waited_for = true;
    if (starting == dependent->task)
        log_end(CONSTRUCT_TASKWAIT, running.task);
}

static void run_task(void *block) {
    const struct header *header = block;
    char *data = (char *)block + header->data_offset;
    for (size_t i = 0; i < header->written_words; i++)
        memcpy(data + i * sizeof *header->words, &header->words[i], sizeof *header->words);
    uint64_t task = task_in(header);
    if (running.dependent)
        log_wait_for(running.dependent, task);
    struct running outer = running;
    uint64_t time = record_now();
    log_before_enter(time);
    log_fields(LOG_OMP_SWITCH, time, SWITCH_STARTS, outer.task, task);
    running = (struct running){.runtime = header->runtime, .team = outer.team, .task = task};
    header->body(data);
    running = outer;
    log_fields(LOG_OMP_SWITCH, record_now(), SWITCH_COMPLETES, task, outer.task);
}

static void copy_task(void *to, void *from) {
    const struct header *header = from;
    *(struct header *)to = *header;
    if (header->shares.size == 0 && header->written_words > 0)
        memcpy(header->original, header->words, sizeof *header->words);
    header->copy((char *)to + header->data_offset, header->original);
}

/* What libgomp gets in place of the program's data. */
struct packed_task {
    void *block;
    copy_function *copy;
    long size;
    long alignment;
};

static size_t room_to_pack(const struct header *header, long size, long alignment) {
    return header->copy ? 1 : sizeof *header + (size_t)size + 2 * (size_t)alignment + sizeof(long);
}

/* libgomp treats a task with a copy function differently, as by running it though it is cancelled.
 * So data that has none is copied here, into `room`. */
static struct packed_task pack(struct header *header, long size, long alignment, char *room) {
    size_t mask = LARGER((size_t)alignment, _Alignof(struct header)) - 1;
    header->data_offset = (sizeof *header + mask) & ~mask;
    struct packed_task packed = {header, copy_task, (long)header->data_offset + size,
                                 (long)mask + 1};
    if (header->copy)
        return packed;
    packed.copy = NULL;
    packed.block = room + (-(uintptr_t)room & mask);
    *(struct header *)packed.block = *header;
    if (size > 0)
        memcpy((char *)packed.block + header->data_offset, header->original, (size_t)size);
    return packed;
}

static uint64_t name_tasks(const struct header *header, uint32_t count) {
    return new_tasks(count, task_site_at(body_address(header->body)),
                     (uint32_t)header->runtime->thread_number());
}

static enum dependence kind_of_object(uintptr_t kind) {
    if (kind == OBJECT_IN)
        return DEPEND_IN;
    return kind == OBJECT_OUT || kind == OBJECT_INOUT ? DEPEND_INOUT : DEPEND_SET;
}

/* The short form is the counts of all and of `out`, and then the addresses. The long one is 0; the
 * counts of all, `out`, `mutexinoutset` and `in`; the addresses; and then depend objects. gcc
 * counts `inout` with `out`. */
static void log_dependences(void *const *list, uint64_t time) {
    bool is_short = list[0] != NULL;
    uintptr_t count = (uintptr_t)list[is_short ? 0 : 1];
    uintptr_t out_end = (uintptr_t)list[is_short ? 1 : 2];
    uintptr_t set_end = out_end + (is_short ? 0 : (uintptr_t)list[3]);
    uintptr_t in_end = is_short ? count : set_end + (uintptr_t)list[4];
    for (uintptr_t i = 0; i < count; i++) {
        const uintptr_t *address = list[(is_short ? 2 : 5) + i];
        enum dependence kind = i < out_end ? DEPEND_INOUT : i < set_end ? DEPEND_SET : DEPEND_IN;
        log_fields(LOG_OMP_DEPENDENCE, time, i < in_end ? kind : kind_of_object(address[1]),
                   i < in_end ? (uintptr_t)address : address[0], count - 1 - i);
    }
}

#define TASK_PARAMETERS                                                                            \
    body_function *body, void *data, copy_function *copy, long size, long alignment

typedef void task_function(TASK_PARAMETERS, bool may_defer, unsigned flags, void **dependences,
                           int priority, void *event);

/* It is apart from the wrapper, which could make no tail call beside alloca. */
__attribute__((noinline)) static void create_task(task_function *real,
                                                  const struct runtime *runtime, TASK_PARAMETERS,
                                                  bool may_defer, unsigned flags,
                                                  void **dependences, int priority, void *event) {
    struct header header = {.written_words = flags & IS_DETACHED && data,
                            .runtime = runtime,
                            .body = body,
                            .copy = copy,
                            .original = data};
    header.task = name_tasks(&header, 1);
    struct dependent_task dependent = {header.task, record_now(), body_address(body), false};
    log_fields(LOG_OMP_CREATE, dependent.time, (flags & HAS_DEPENDENCES) != 0, header.task);
    if (flags & HAS_DEPENDENCES) {
        log_dependences(dependences, dependent.time);
        running.dependent = &dependent;
    }
    struct packed_task packed =
        pack(&header, size, alignment, alloca(room_to_pack(&header, size, alignment)));
    real(run_task, packed.block, packed.copy, packed.size, packed.alignment, may_defer, flags,
         dependences, priority, event);
    running.dependent = NULL;
}

/* Older compilers pass fewer arguments, and then the flags say that the rest mean nothing. */
WRAP(void, GOMP_task, "2.0", TASK_PARAMETERS, bool may_defer, unsigned flags, void **dependences,
     int priority, void *event) {
    const struct runtime *runtime = runtime_of_body(body);
    task_function *real = REAL(runtime, GOMP_task);
    if (is_recorded(runtime))
        create_task(real, runtime, body, data, copy, size, alignment, may_defer, flags, dependences,
                    priority, event);
    else
        real(body, data, copy, size, alignment, may_defer, flags, dependences, priority, event);
}

#define TASKLOOP_PARAMETERS                                                                        \
    TASK_PARAMETERS, unsigned flags, uint64_t wanted, int priority, uint64_t start, uint64_t end,  \
        uint64_t step
#define TASKLOOP_ARGUMENTS flags, wanted, priority, start, end, step

typedef void taskloop_function(TASKLOOP_PARAMETERS);

/* Returns the number of tasks. `wanted` is the number or the grain size of the directive, or 0. */
static uint64_t share_out(struct header *header, uint64_t iterations, unsigned flags,
                          uint64_t wanted) {
    struct shares *shares = &header->shares;
    if (flags & HAS_GRAINSIZE && flags & IS_STRICT && wanted > 0) {
        shares->size = wanted;
        return (iterations - 1) / wanted + 1;
    }
    uint64_t count = wanted ? wanted : (uint64_t)header->runtime->team_size();
    count = CLAMP(flags & HAS_GRAINSIZE ? iterations / count : count, 1, iterations);
    shares->size = iterations / count;
    shares->larger = iterations % count;
    return count;
}

/* libgomp creates the tasks and waits for them in one call, so they are counted here. */
__attribute__((noinline)) static void run_taskloop(taskloop_function *real,
                                                   const struct runtime *runtime, bool counts_up,
                                                   TASKLOOP_PARAMETERS) {
    struct header header = {
        .written_words = 2,
        .runtime = runtime,
        .body = body,
        .copy = copy,
        .original = data,
        .shares = {.start = start, .stride = counts_up ? step : -step, .counts_up = counts_up}};
    if (flags & HAS_REDUCTION)
        header.words[2] = ((const uint64_t *)data)[2];
    uint64_t iterations = ((counts_up ? end - start : start - end) - 1) / header.shares.stride + 1;
    uint64_t count = share_out(&header, iterations, flags, wanted);
    header.task = name_tasks(&header, (uint32_t)count);
    bool has_group = !(flags & HAS_NO_GROUP);
    if (has_group)
        log_begin(CONSTRUCT_TASKGROUP, running.task, body_address(body));
    log_begin(CONSTRUCT_TASKLOOP, running.task, body_address(body));
    for (uint64_t i = 0, time = record_now(); i < count && !tview_has_stopped; i++)
        log_fields(LOG_OMP_CREATE, time, false, header.task + i);
    if (has_group) {
        log_end(CONSTRUCT_TASKLOOP, running.task);
        log_begin(CONSTRUCT_TASKWAIT, running.task, body_address(body));
    }
    struct packed_task packed =
        pack(&header, size, alignment, alloca(room_to_pack(&header, size, alignment)));
    real(run_task, packed.block, packed.copy, packed.size, packed.alignment, TASKLOOP_ARGUMENTS);
    log_end(has_group ? CONSTRUCT_TASKGROUP : CONSTRUCT_TASKLOOP, running.task);
}

#define TASKLOOP(name, type, counts_up)                                                            \
    WRAP(void, name, "4.5", TASKLOOP_PARAMETERS) {                                                 \
        const struct runtime *runtime = runtime_of_body(body);                                     \
        bool has_iterations = counts_up ? (type)start < (type)end : (type)start > (type)end;       \
        if (is_recorded(runtime) && has_iterations && step != 0)                                   \
            run_taskloop(REAL(runtime, name), runtime, counts_up, body, data, copy, size,          \
                         alignment, TASKLOOP_ARGUMENTS);                                           \
        else                                                                                       \
            REAL(runtime, name)(body, data, copy, size, alignment, TASKLOOP_ARGUMENTS);            \
    }

TASKLOOP(GOMP_taskloop, int64_t, ((int64_t)step > 0))
TASKLOOP(GOMP_taskloop_ull, uint64_t, ((flags & COUNTS_UP) != 0))
