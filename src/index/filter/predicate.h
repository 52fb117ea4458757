/* Which calls and messages a filter keeps. The functions may be called from several threads. */
#ifndef TVIEW_INDEX_FILTER_PREDICATE_H
#define TVIEW_INDEX_FILTER_PREDICATE_H

#include "model/event.h"
#include "model/paths.h"

/* A call as the trace has it, whatever else is hidden. */
struct call_facts {
    const struct paths *paths;
    uint32_t lane;
    uint32_t region;
    /* The stack around the call. On a GPU stream calls overlap and do not nest, so there it is
     * always PATH_ROOT. */
    uint32_t callers;
    ticks duration; /* Not clipped to any window. Set only with `needs_durations`. */
};

struct filter_predicate {
    const void *context;
    bool (*keeps_call)(const void *context, const struct call_facts *call); /* NULL keeps all. */
    bool needs_durations;
    /* By lane: the first lane for which keeps_call gives the same answers. NULL if that is lane 0
     * for all. */
    const uint32_t *equivalent_lanes;
    bool (*keeps_message)(const void *context, const struct message *message); /* NULL keeps all. */
};

#endif
