/* Explicit tasks. Declared in tool.h. */
#include "record/openmp/tool.h"

static ompt_get_task_info_t get_task_info;
/* The task that this thread created last, until its dependences are logged. */
static THREAD_LOCAL const ompt_data_t *dependent;

static ompt_data_t *running_task(int *thread_number) {
    int flags;
    ompt_data_t *task = NULL;
    ompt_frame_t *frame;
    ompt_data_t *parallel;
    get_task_info(0, &flags, &task, &frame, &parallel, thread_number);
    return task;
}

/* libomp creates a taskloop's tasks itself, some of them inside others. */
static uint32_t site_of(const void *reported, const ompt_data_t *running) {
    if (program_address(reported))
        return task_site_at(program_address(reported));
    if (reported && taskloop_address())
        return task_site_at(taskloop_address());
    if (reported && logged_task(running) != IMPLICIT_TASK)
        return task_site(running->value);
    return task_site_at(calling_address(reported));
}

static void on_create(ompt_data_t *parent, const ompt_frame_t *frame, ompt_data_t *task, int flags,
                      int has_dependences, const void *reported) {
    (void)frame;
    dependent = NULL;
    if (flags & ompt_task_taskwait) {
        log_begin(CONSTRUCT_TASKWAIT, logged_task(parent), calling_address(reported));
        return;
    }
    if (tview_has_stopped || !(flags & (ompt_task_explicit | ompt_task_target)))
        return;
    int creator = 0;
    const ompt_data_t *running = running_task(&creator);
    task->value = new_tasks(1, site_of(reported, running), (uint32_t)creator);
    dependent = has_dependences ? task : NULL;
    log_fields(LOG_OMP_CREATE, record_now(), has_dependences != 0, task->value);
}

static enum dependence dependence_of(ompt_dependence_type_t type) {
    switch (type) {
    case ompt_dependence_type_in:
        return DEPEND_IN;
    case ompt_dependence_type_out:
        return DEPEND_OUT;
    case ompt_dependence_type_inout:
        return DEPEND_INOUT;
    default:
        return DEPEND_SET;
    }
}

static void on_dependences(ompt_data_t *task, const ompt_dependence_t *list, int count) {
    if (task != dependent)
        return;
    dependent = NULL;
    uint64_t time = record_now();
    for (int i = 0; i < count; i++)
        log_fields(LOG_OMP_DEPENDENCE, time, dependence_of(list[i].dependence_type),
                   list[i].variable.value, (uint64_t)(count - 1 - i));
}

static void on_schedule(ompt_data_t *prior, ompt_task_status_t status, ompt_data_t *next) {
    if (status == ompt_taskwait_complete)
        log_end(CONSTRUCT_TASKWAIT, logged_task(running_task(&(int){0})));
    if (!next || status == ompt_taskwait_complete || status == ompt_task_early_fulfill ||
        status == ompt_task_late_fulfill)
        return;
    uint64_t time = record_now();
    uint32_t what = status == ompt_task_switch || status == ompt_task_yield ? 0 : SWITCH_COMPLETES;
    /* A task that is cancelled while it waits completes without having started. */
    if (what & SWITCH_COMPLETES && logged_task(prior) != IMPLICIT_TASK &&
        !(prior->value & TASK_HAS_STARTED))
        log_fields(LOG_OMP_SWITCH, time, SWITCH_STARTS, logged_task(next), logged_task(prior));
    if (next->value != IMPLICIT_TASK && !(next->value & TASK_HAS_STARTED)) {
        next->value |= TASK_HAS_STARTED;
        what |= SWITCH_STARTS;
    }
    if (!(what & SWITCH_COMPLETES))
        log_before_enter(time);
    log_fields(LOG_OMP_SWITCH, time, what, logged_task(prior), logged_task(next));
}

void watch_tasks(ompt_set_callback_t set, ompt_function_lookup_t lookup) {
    get_task_info = (ompt_get_task_info_t)lookup("ompt_get_task_info");
    if (!get_task_info)
        return;
    SET_CALLBACK(set, task_create, task_create, on_create);
    SET_CALLBACK(set, dependences, dependences, on_dependences);
    SET_CALLBACK(set, task_schedule, task_schedule, on_schedule);
}
