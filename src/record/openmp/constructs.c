/* Worksharing, barriers, and the waits for tasks. Declared in tool.h. */
#include "record/openmp/tool.h"

/* Numbers that older headers lack, or newer ones deprecate. */
enum { FIRST_SCHEDULED_LOOP = 10, LAST_SCHEDULED_LOOP = 13 };
enum { BARRIER_OF_ANY_KIND = 1 };

static THREAD_LOCAL uint64_t open_taskloop;

uint64_t taskloop_address(void) {
    return open_taskloop;
}

static void log_endpoint(enum construct construct, ompt_scope_endpoint_t endpoint,
                         const ompt_data_t *task, uint64_t address) {
    if (endpoint & ompt_scope_begin)
        log_begin(construct, logged_task(task), address);
    if (endpoint & ompt_scope_end)
        log_end(construct, logged_task(task));
}

/* CONSTRUCTS for one that is not recorded. */
static enum construct construct_of_work(ompt_work_t work) {
    switch (work) {
    case ompt_work_loop:
        return CONSTRUCT_LOOP;
    case ompt_work_sections:
        return CONSTRUCT_SECTIONS;
    case ompt_work_single_executor:
        return CONSTRUCT_SINGLE;
    case ompt_work_single_other:
        return CONSTRUCT_SINGLE_SKIPPED;
    case ompt_work_workshare:
        return CONSTRUCT_WORKSHARE;
    case ompt_work_distribute:
        return CONSTRUCT_DISTRIBUTE;
    case ompt_work_taskloop:
        return CONSTRUCT_TASKLOOP;
    default:
        return (int)work >= FIRST_SCHEDULED_LOOP && (int)work <= LAST_SCHEDULED_LOOP
                   ? CONSTRUCT_LOOP
                   : CONSTRUCTS;
    }
}

static void on_work(ompt_work_t work, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, uint64_t count, const void *reported) {
    (void)parallel, (void)count;
    enum construct construct = construct_of_work(work);
    uint64_t address = program_address(reported);
    if (construct == CONSTRUCT_TASKLOOP)
        address = open_taskloop = endpoint == ompt_scope_begin ? calling_address(reported) : 0;
    if (construct != CONSTRUCTS)
        log_endpoint(construct, endpoint, task, address);
}

static void on_masked(ompt_scope_endpoint_t endpoint, ompt_data_t *parallel, ompt_data_t *task,
                      const void *reported) {
    (void)parallel;
    log_endpoint(CONSTRUCT_MASKED, endpoint, task, program_address(reported));
}

static void on_sync(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *reported) {
    (void)parallel;
    enum construct construct = CONSTRUCT_IMPLICIT_BARRIER;
    /* gcc calls the same function for both kinds of barrier, which libomp then calls its own. */
    if ((int)kind == BARRIER_OF_ANY_KIND || kind == ompt_sync_region_barrier_explicit ||
        kind == ompt_sync_region_barrier_implementation)
        construct = CONSTRUCT_BARRIER;
    else if (kind == ompt_sync_region_taskwait)
        construct = CONSTRUCT_TASKWAIT;
    else if (kind == ompt_sync_region_taskgroup)
        construct = CONSTRUCT_TASKGROUP;
    if (kind != ompt_sync_region_reduction)
        log_endpoint(construct, endpoint, task, program_address(reported));
}

/* A taskgroup's region is its whole block, of which only the end waits. */
static void on_wait(ompt_sync_region_t kind, ompt_scope_endpoint_t endpoint, ompt_data_t *parallel,
                    ompt_data_t *task, const void *reported) {
    (void)parallel;
    if (kind == ompt_sync_region_taskgroup)
        log_endpoint(CONSTRUCT_TASKWAIT, endpoint, task, program_address(reported));
}

void watch_constructs(ompt_set_callback_t set) {
    SET_CALLBACK(set, work, work, on_work);
    SET_CALLBACK(set, masked, masked, on_masked);
    SET_CALLBACK(set, sync_region, sync_region, on_sync);
    SET_CALLBACK(set, sync_region_wait, sync_region, on_wait);
}
