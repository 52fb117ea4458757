/* libcupti, loaded only once CUDA starts. libgomp loads this library into every program of its own,
 * also on nodes that have no CUDA, and prints an error if it cannot. */
#ifndef TVIEW_RECORD_CUDA_CUPTI_LIBRARY_H
#define TVIEW_RECORD_CUDA_CUPTI_LIBRARY_H

#include <cupti.h>
#include <stdbool.h>

#define CUPTI_FUNCTIONS(X)                                                                         \
    X(ActivityDisable)                                                                             \
    X(ActivityEnable)                                                                              \
    X(ActivityFlushAll)                                                                            \
    X(ActivityGetNextRecord)                                                                       \
    X(ActivityGetNumDroppedRecords)                                                                \
    X(ActivityRegisterCallbacks)                                                                   \
    X(ActivityRegisterTimestampCallback)                                                           \
    X(EnableCallback)                                                                              \
    X(GetCallbackName)                                                                             \
    X(GetDeviceId)                                                                                 \
    X(GetResultString)                                                                             \
    X(GetStreamIdEx)                                                                               \
    X(GetVersion)                                                                                  \
    X(Subscribe)                                                                                   \
    X(Unsubscribe)

#define CUPTI_MEMBER(name) __typeof__(cupti##name) *name;

extern struct cupti_functions { CUPTI_FUNCTIONS(CUPTI_MEMBER) } cupti;

/* Both leave word of a failure in the recording. The first returns the handle, or NULL. */
void *load_cupti(void);
bool cupti_succeeded(CUptiResult result, const char *consequence);

void note_failure(const char *consequence, const char *cause);

#endif
