/* The program and the libraries that were compiled for data flow, and their variables. */
#ifndef TVIEW_RECORD_DATAFLOW_MODULES_H
#define TVIEW_RECORD_DATAFLOW_MODULES_H

#include "record/dataflow/graph.h"

struct flow_module {
    uint64_t first;
    uint64_t size;
    uint64_t name_hash;
    const struct global *globals; /* By address. */
    size_t global_count;
    const struct flow_module *next;
};

/* The latest first: a library may have been loaded where another was. */
extern HIDDEN const struct flow_module *_Atomic flow_modules;

static inline const struct flow_module *find_module(uint64_t address) {
    const struct flow_module *module = atomic_load_explicit(&flow_modules, memory_order_acquire);
    while (module && address - module->first >= module->size)
        module = module->next;
    return module;
}

/* Adds the one that holds this address, unless it is known. For its constructors to call. */
void meet_flow_module(uint64_t address);

/* The tag of an untouched byte that is in no heap block and no stack. It shortens `size` to the
 * bytes that have the same. */
uint16_t tag_of_global(uint64_t address, size_t *size);

#endif
