/* The records of instrumented functions and of samples. The comments give `small`, and then the
 * fields. A stack is addresses from the innermost frame out, each inside an instruction: a return
 * address has 1 taken off. It ends in a 0 if its outer frames are unknown. */
#ifndef TVIEW_RECORD_FUNCTION_RECORDS_H
#define TVIEW_RECORD_FUNCTION_RECORDS_H

#include "record/format.h"

#include <stdbool.h>

#define SETTING_SAMPLE_HZ "TVIEW_RECORD_SAMPLE_HZ"
/* The process id of `tview record`, whose child is the command itself. */
#define SETTING_RECORDER "TVIEW_RECORD_PID"
/* With a filter file, the tview that applies it. */
#define SETTING_FILTER_PROGRAM "TVIEW_RECORD_FILTER_PROGRAM"

/* Among the logs, `filter` is a copy of the filter file. `tview record-exclusions FILTER MODULE
 * TABLE` makes a table unless it is there: bit A % 8 of byte A / 8 is set if the function at the
 * module's address A is excluded. */
#define FILTER_COPY "filter"
#define EXCLUSIONS_COMMAND "record-exclusions"

/* What libtview-functions.so offers, by this name, to a library that logs the calls itself. */
#define EXCLUSION_FUNCTION "tview_is_excluded"
typedef bool exclusion_function(uint64_t function);

enum {
    /* In a thread's log. */
    LOG_FUNCTION_ENTER = FUNCTION_KINDS, /* stack level; function, where it calls the hook */
    LOG_FUNCTION_LEAVE,                  /* -; function */
    LOG_JUMP,           /* the stack level of a longjmp's target; or of a catch, and its address */
    LOG_SAMPLED_THREAD, /* a number that no other thread of the process has */
    LOG_SAMPLE,         /* -; a stack */
    LOG_ENTER_STACK,    /* -; the stack of the enter that follows */
    LOG_SAMPLED_END,    /* - */
    /* In the definitions. */
    LOG_SAMPLING,      /* samples per second */
    LOG_BLOCKED_SAMPLE /* the thread's number; the time, a stack */
};

/* Levels wrap around, so only their differences mean anything. */
static inline uint32_t stack_level(uint64_t stack_pointer) {
    return (uint32_t)(stack_pointer >> 3);
}

#endif
