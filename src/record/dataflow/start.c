/* Starts following data flow, when the first code that was compiled for it is loaded. */
#include "record/dataflow/accesses.h"
#include "record/dataflow/calls.h"
#include "record/dataflow/heap.h"
#include "record/dataflow/modules.h"

#include <errno.h>
#include <stdlib.h>

static void count_for_call(uint32_t region, const char *name, uint64_t address, uint64_t size,
                           bool is_write) {
    const struct actor *actor = follows_flow() ? actor_of_region(region, name) : NULL;
    if (actor)
        count_access_by(actor->id, address, size, is_write);
}

static void start(void) {
    static const struct flow_hooks hooks = {follow_mark, follow_jump, count_for_call};
    if (!tview_process())
        return;
    prepare_threads();
    prepare_calls();
    graph_open((getenv(SETTING_DATAFLOW_STACK) ? FLOW_COUNTS_STACK : 0) |
               (prepare_heap() ? 0 : FLOW_LACKS_HEAP));
    tview_flow = &hooks;
}

/* A constructor in each compiled file calls it, and the loader runs those one at a time. */
HOOK(void __tsan_init(void)) { /* NOLINT(bugprone-reserved-identifier) */
    static bool has_started;
    int saved = errno;
    if (!has_started) {
        has_started = true;
        start();
    }
    if (follows_flow())
        meet_flow_module(RETURN_ADDRESS);
    errno = saved;
}
