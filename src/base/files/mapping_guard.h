/* Keeps a mapped file that shrinks, or whose server fails, from killing the process with SIGBUS.
 * What is gone reads as zeros. Safe for threads. */
#ifndef TVIEW_BASE_FILES_MAPPING_GUARD_H
#define TVIEW_BASE_FILES_MAPPING_GUARD_H

#include "base/common.h"

#include <signal.h>
#include <stdatomic.h>

struct mapping_guard;

/* Installs the SIGBUS handler. Faults outside guarded mappings go to the previous handler. */
void mapping_guards_start(void);

/* Guards a read-only mapping. `*was_cut` is set once part of it is gone. */
struct mapping_guard *mapping_guard_new(void *data, size_t size, atomic_bool *was_cut);
/* Frees the guard, and unmaps its data. */
void mapping_guard_free(struct mapping_guard *guard);

/* Repairs a fault in a guarded mapping, for a later SIGBUS handler. Returns whether it did. */
bool mapping_guards_mend(const siginfo_t *fault);

#endif
