/* What the files of the OMPT tool share. */
#ifndef TVIEW_RECORD_OPENMP_TOOL_H
#define TVIEW_RECORD_OPENMP_TOOL_H

#include "record/openmp/events.h"

#include <omp-tools.h>

/* Checks the function's type against that of the event's callbacks. */
#define SET_CALLBACK(set, event, type, function)                                                   \
    set(ompt_callback_##event, (ompt_callback_t)(ompt_callback_##type##_t){function})

void watch_teams(ompt_set_callback_t set);
void watch_constructs(ompt_set_callback_t set);
void watch_locks(ompt_set_callback_t set);
void watch_tasks(ompt_set_callback_t set, ompt_function_lookup_t lookup);

/* constructs.c */
/* Of the taskloop whose tasks this thread is creating, or 0. */
uint64_t taskloop_address(void);

/* addresses.c */
void locate_runtime(uint64_t address_in_it);
/* 0 for one inside the runtime. */
uint64_t program_address(const void *reported);
/* Looks in the stack where the runtime does not say. */
uint64_t calling_address(const void *reported);

/* The tool's word in a task is the task as it is logged, and this bit. */
#define TASK_HAS_STARTED (UINT64_C(1) << 63)

static inline uint64_t logged_task(const ompt_data_t *task) {
    return task ? task->value & ~TASK_HAS_STARTED : IMPLICIT_TASK;
}

#endif
