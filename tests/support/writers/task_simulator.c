#include "tests/support/writers/task_simulator.h"

#include "tests/support/writers/trace_writer.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

enum { RANKS = 2, MOST_THREADS = 3, MOST_ALIVE = 24, DEEPEST = 4 };
enum record_kind { CREATE, SWITCH, COMPLETE };

static const char taskwait[] = "!$omp taskwait";

/* The runtime's side of a simulated_task, under the same number. */
struct job {
    uint32_t creator; /* With `generation`, its key. */
    uint32_t generation;
    uint32_t thread; /* That ran it last; NONE before it starts. */
    uint32_t call;
    uint32_t depth;
    unsigned actions_left;
    unsigned children;
    bool is_untied;
    bool is_running;
};

struct free_generation {
    uint32_t generation;
    ticks since;
};

struct thread {
    uint32_t location;
    uint32_t implicit;
    uint32_t task;
    uint32_t interrupted; /* The task that goes on without a switch back, or NONE. */
    size_t interrupted_fragments;
    /* Records cannot order two threads' runs of one task if both take no time. */
    ticks keeps_task_until;
    ticks stretch_begin;
    uint32_t generations;
    ARRAY(struct free_generation) free_generations;
};

struct runtime {
    struct simulation *record;
    struct trace_writer *writer;
    struct rng *rng;
    bool is_legacy;
    uint32_t rank;
    ticks time;
    unsigned tasks_left;
    struct thread threads[MOST_THREADS];
    struct thread *thread; /* The one at hand. */
    ARRAY(struct job) jobs;
    index_array alive; /* Explicit tasks. */
};

static struct job *current_job(const struct runtime *runtime) {
    return &runtime->jobs.items[runtime->thread->task];
}

static uint32_t thread_number(const struct runtime *runtime) {
    return (uint32_t)(runtime->thread - runtime->threads);
}

static void write_task_record(const struct runtime *runtime, enum record_kind kind, uint32_t task) {
    static __typeof__(OTF2_EvtWriter_OmpTaskCreate) *const legacy[] = {
        OTF2_EvtWriter_OmpTaskCreate, OTF2_EvtWriter_OmpTaskSwitch, OTF2_EvtWriter_OmpTaskComplete};
    static __typeof__(OTF2_EvtWriter_ThreadTaskCreate) *const modern[] = {
        OTF2_EvtWriter_ThreadTaskCreate, OTF2_EvtWriter_ThreadTaskSwitch,
        OTF2_EvtWriter_ThreadTaskComplete};
    const struct job *job = &runtime->jobs.items[task];
    OTF2_EvtWriter *out = trace_writer_events(runtime->writer, runtime->thread->location);
    if (runtime->is_legacy)
        legacy[kind](out, NULL, runtime->time, map_pair(job->creator, job->generation));
    else
        modern[kind](out, NULL, runtime->time, COMM_SELF, job->creator, job->generation);
}

static void end_stretch(struct runtime *runtime) {
    struct thread *thread = runtime->thread;
    struct simulated_stretch stretch = {
        {thread->stretch_begin, runtime->time}, thread->location, current_job(runtime)->call};
    if (stretch.call != NONE && range_length(stretch.span) > 0)
        array_push(&runtime->record->stretches, stretch);
    thread->stretch_begin = runtime->time;
}

static void enter(struct runtime *runtime, const char *region) {
    struct job *job = current_job(runtime);
    end_stretch(runtime);
    array_push(
        &runtime->record->calls,
        (struct simulated_call){runtime->thread->task, job->call, region, {runtime->time, 0}});
    job->call = (uint32_t)runtime->record->calls.count - 1;
    job->depth++;
    trace_writer_enter(runtime->writer, runtime->thread->location, runtime->time, region);
}

static void leave(struct runtime *runtime) {
    struct job *job = current_job(runtime);
    struct simulated_call *call = &runtime->record->calls.items[job->call];
    end_stretch(runtime);
    call->span.end = runtime->time;
    job->call = call->caller;
    job->depth--;
    trace_writer_leave(runtime->writer, runtime->thread->location, runtime->time, call->region);
}

static uint32_t add_task(struct runtime *runtime, uint32_t parent, const char *region,
                         uint32_t generation) {
    array_push(&runtime->record->tasks, (struct simulated_task){.rank = runtime->rank,
                                                                .parent = parent,
                                                                .region = region,
                                                                .created = runtime->time});
    array_push(&runtime->jobs, (struct job){.creator = thread_number(runtime),
                                            .generation = generation,
                                            .thread = NONE,
                                            .call = NONE,
                                            .actions_left = rng_below(runtime->rng, 14),
                                            .is_untied = rng_percent(runtime->rng, 60)});
    return (uint32_t)runtime->jobs.count - 1;
}

static void create(struct runtime *runtime) {
    static const char *const constructs[] = {"task a", "task b", "task c"};
    struct thread *thread = runtime->thread;
    bool recurs = thread->free_generations.count > 0 &&
                  array_last(&thread->free_generations)->since < runtime->time;
    uint32_t generation =
        recurs ? thread->free_generations.items[--thread->free_generations.count].generation
               : ++thread->generations;
    const char *region = constructs[rng_below(runtime->rng, COUNT_OF(constructs))];
    uint32_t task = add_task(runtime, thread->task, region, generation);
    array_push(&runtime->alive, task);
    current_job(runtime)->children++;
    runtime->tasks_left--;
    write_task_record(runtime, CREATE, task);
}

static void begin_fragment(struct runtime *runtime, uint32_t task) {
    struct thread *thread = runtime->thread;
    struct job *job = &runtime->jobs.items[task];
    bool is_new = job->thread == NONE;
    if (!is_new && job->thread != thread_number(runtime))
        thread->keeps_task_until = runtime->time + 1;
    thread->task = task;
    job->thread = thread_number(runtime);
    job->is_running = true;
    struct simulated_task *record = &runtime->record->tasks.items[task];
    array_push(&record->fragments,
               (struct simulated_fragment){{runtime->time, UINT64_MAX}, thread->location});
    if (is_new)
        enter(runtime, record->region ? record->region : "parallel");
}

/* Returns the fragment's length. */
static ticks end_fragment(struct runtime *runtime) {
    struct simulated_task *task = &runtime->record->tasks.items[runtime->thread->task];
    end_stretch(runtime);
    current_job(runtime)->is_running = false;
    array_last(&task->fragments)->span.end = runtime->time;
    return range_length(array_last(&task->fragments)->span);
}

static uint32_t pick_next(struct runtime *runtime) {
    if (runtime->alive.count == 0 || rng_percent(runtime->rng, 10))
        return runtime->thread->implicit;
    uint32_t task = runtime->alive.items[rng_below(runtime->rng, runtime->alive.count)];
    const struct job *job = &runtime->jobs.items[task];
    bool may_move = job->is_untied || job->thread == NONE;
    /* In legacy records, a task that is not yet known to be created is the implicit one. */
    bool is_too_new =
        runtime->is_legacy && runtime->record->tasks.items[task].created == runtime->time;
    if (job->is_running || is_too_new || (!may_move && job->thread != thread_number(runtime)))
        return runtime->thread->implicit;
    return task;
}

static void yield(struct runtime *runtime) {
    struct thread *thread = runtime->thread;
    if (runtime->time < thread->keeps_task_until)
        return;
    uint32_t next = rng_percent(runtime->rng, 10) ? thread->task : pick_next(runtime);
    write_task_record(runtime, SWITCH, next);
    if (next == thread->task)
        return;
    thread->interrupted = end_fragment(runtime) > 0 ? thread->task : NONE;
    thread->interrupted_fragments = runtime->record->tasks.items[thread->task].fragments.count;
    begin_fragment(runtime, next);
}

static void complete(struct runtime *runtime) {
    struct thread *thread = runtime->thread;
    const struct simulated_task *tasks = runtime->record->tasks.items;
    const struct job *job = current_job(runtime);
    leave(runtime);
    write_task_record(runtime, COMPLETE, thread->task);
    end_fragment(runtime);
    runtime->jobs.items[tasks[thread->task].parent].children--;
    array_push(&runtime->threads[job->creator].free_generations,
               (struct free_generation){job->generation, runtime->time});
    array_each(task, &runtime->alive)
        if (*task == thread->task)
            *task = runtime->alive.items[--runtime->alive.count];
    uint32_t next = thread->interrupted;
    thread->interrupted = NONE;
    if (next != NONE && tasks[next].fragments.count == thread->interrupted_fragments &&
        rng_percent(runtime->rng, 50)) {
        thread->keeps_task_until = runtime->time + 1;
    } else {
        next = pick_next(runtime);
        write_task_record(runtime, SWITCH, next);
    }
    begin_fragment(runtime, next);
}

static void act_freely(struct runtime *runtime) {
    static const char *const functions[] = {"f", "g", "h", taskwait};
    const struct job *job = current_job(runtime);
    uint32_t choice = rng_below(runtime->rng, 100);
    if (choice < 25 && job->depth < DEEPEST)
        enter(runtime, functions[rng_below(runtime->rng, COUNT_OF(functions))]);
    else if (choice < 50 && job->depth > 1)
        leave(runtime);
    else if (choice < 75 && runtime->tasks_left > 0 && runtime->alive.count < MOST_ALIVE)
        create(runtime);
    else
        yield(runtime);
}

static void act(struct runtime *runtime) {
    struct job *job = current_job(runtime);
    bool waits = runtime->record->calls.items[job->call].region == taskwait;
    bool is_done = runtime->thread->task != runtime->thread->implicit && job->actions_left == 0;
    job->actions_left -= job->actions_left > 0;
    if (waits && job->children > 0)
        yield(runtime);
    else if (waits || (is_done && job->depth > 1))
        leave(runtime);
    else if (!is_done)
        act_freely(runtime);
    else if (runtime->time >= runtime->thread->keeps_task_until)
        complete(runtime);
}

static void run_rank(struct runtime *runtime, uint32_t thread_count) {
    struct thread *end = runtime->threads + thread_count;
    for (runtime->thread = runtime->threads; runtime->thread < end; runtime->thread++) {
        uint32_t rank = runtime->rank;
        uint32_t location =
            thread_number(runtime) ? trace_writer_thread(runtime->writer, rank) : rank;
        *runtime->thread = (struct thread){.location = location,
                                           .implicit = add_task(runtime, NONE, NULL, 0),
                                           .interrupted = NONE};
        begin_fragment(runtime, runtime->thread->implicit);
    }
    while (runtime->tasks_left > 0 || runtime->alive.count > 0) {
        runtime->time += rng_percent(runtime->rng, 80) ? 0 : rng_scale(runtime->rng, 200);
        runtime->thread = &runtime->threads[rng_below(runtime->rng, thread_count)];
        act(runtime);
    }
    for (runtime->thread = runtime->threads; runtime->thread < end; runtime->thread++) {
        runtime->time++;
        while (current_job(runtime)->depth > 0)
            leave(runtime);
        array_free(&runtime->thread->free_generations);
    }
}

struct simulation simulate_tasks(struct rng *rng, unsigned tasks, bool with_legacy_records) {
    struct simulation record = {0};
    struct runtime runtime = {.record = &record,
                              .writer = trace_writer_new(RANKS),
                              .rng = rng,
                              .is_legacy = with_legacy_records};
    for (runtime.rank = 0; runtime.rank < RANKS; runtime.rank++) {
        runtime.time = 1000;
        runtime.tasks_left = tasks;
        run_rank(&runtime, MOST_THREADS - runtime.rank);
    }
    record.folder = trace_writer_finish(runtime.writer);
    array_free(&runtime.jobs);
    array_free(&runtime.alive);
    return record;
}

void simulation_free(struct simulation *simulation) {
    array_each(task, &simulation->tasks)
        array_free(&task->fragments);
    array_free(&simulation->tasks);
    array_free(&simulation->calls);
    array_free(&simulation->stretches);
}
