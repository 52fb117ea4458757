/* Stands before the allocator, and gives each block the tag of its allocation site. */
#ifndef TVIEW_RECORD_DATAFLOW_HEAP_H
#define TVIEW_RECORD_DATAFLOW_HEAP_H

#include "record/dataflow/graph.h"

/* Returns false if the program's allocations do not come here, or their sizes cannot be asked. */
bool prepare_heap(void);

/* sites.c: the object for the line of the innermost instrumented function, which may have come to
 * the allocator through operator new, a container or a library. `level` is the stack pointer of the
 * allocator's caller. NULL if no such function is open. */
const struct object *object_of_allocation(uint64_t return_address, uint64_t level);

#endif
