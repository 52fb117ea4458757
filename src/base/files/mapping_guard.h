/* Keeps a mapped file that shrinks, or whose server fails, from killing the process with SIGBUS.
 * What is gone reads as zeros. Safe for threads. */
#ifndef TVIEW_BASE_FILES_MAPPING_GUARD_H
#define TVIEW_BASE_FILES_MAPPING_GUARD_H

#include "base/common.h"

#include <signal.h>
#include <stdatomic.h>

struct mapping_guard;

/* Takes SIGBUS over. Faults elsewhere go on to the handler that there was. */
void mapping_guards_start(void);

/* Guards a read-only mapping. `*was_cut` is set once part of it is gone. */
struct mapping_guard *mapping_guard_new(void *data, size_t size, atomic_bool *was_cut);
/* Also unmaps. */
void mapping_guard_free(struct mapping_guard *guard);

/* For a handler that is installed later. Returns whether it may return and let the read go on. */
bool mapping_guards_mend(const siginfo_t *fault);

#endif
