#include "analysis/contents.h"

#include "analysis/hang/standstill.h"
#include "index/mpi/io.h"
#include "index/mpi/links.h"
#include "index/tasks/tasks.h"
#include "report/lanes.h"

/* So many can be read between two frames. */
enum { MOST_EVENTS_TO_READ = 1000000 };

static unsigned contents_of_lane(const struct index *index, uint32_t lane) {
    const kind_mask collectives = kind_bit(EVENT_COLLECTIVE_END) |
                                  kind_bit(EVENT_COLLECTIVE_START) |
                                  kind_bit(EVENT_COLLECTIVE_COMPLETE);
    const struct message_list *messages = index_messages(index, lane);
    kind_mask kinds = tree_kinds(index_tree(index, lane));
    return (index->definitions->lanes.items[lane].kind == LANE_GPU ? HAS_STREAMS : 0U) |
           (messages->count > 0 ? HAS_SENDS : 0U) |
           (messages->matched > 0 ? HAS_MATCHED_MESSAGES : 0U) |
           (kinds & collectives ? HAS_COLLECTIVES : 0U) |
           (kinds & kind_bit(EVENT_LOCK) ? HAS_LOCKS : 0U) |
           (kinds & kind_bit(EVENT_COUNTER) ? HAS_COUNTERS : 0U);
}

/* A lane that is not loaded yet is taken to have calls, as nearly all do. */
static bool has_calls(const struct index *index, uint32_t lane) {
    const struct lane_index *loaded = index_lane(index, lane);
    return index->definitions->lanes.items[lane].kind != LANE_METRIC &&
           (!loaded || loaded->tree.deepest > 0);
}

static bool is_thread(const struct index *index, uint32_t lane) {
    return index->definitions->lanes.items[lane].kind == LANE_THREAD;
}

static bool ends_early(const struct index *index, uint32_t lane) {
    const struct lane_index *loaded = index_lane(index, lane);
    return is_thread(index, lane) && loaded &&
           (loaded->damaged || lane_unfinished_path(index, lane) != PATH_ROOT);
}

/* Some producers leave calls open in a run that finished. Only the events tell that from a kill, so
 * a large trace gets the benefit of the doubt. */
static bool may_have_stood_still(const struct trace *trace) {
    if (!trace_is_loaded(trace))
        return false;
    if (trace_event_count(trace) > MOST_EVENTS_TO_READ)
        return true;
    struct standstill standstill = standstill_find(trace, NULL);
    bool has_rows = standstill.stands.count > 0;
    standstill_free(&standstill);
    return has_rows;
}

unsigned trace_contents(const struct trace *trace) {
    const struct definitions *definitions = trace->definitions;
    const struct index *index = index_unfiltered(trace->index);
    unsigned contents = 0;
    bool any_ends_early = false;
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++) {
        contents |= contents_of_lane(index, lane);
        if (!(contents & HAS_TRANSFERS) && index_links(index, lane, LINKS_ONE_SIDED)->count > 0)
            contents |= HAS_TRANSFERS;
        if (has_calls(index, lane))
            contents |= contents & HAS_CALLS ? HAS_SEVERAL_LANES : HAS_CALLS;
        if (is_thread(index, lane) && !is_main_lane(definitions, lane))
            contents |= HAS_THREADS;
        any_ends_early |= ends_early(index, lane);
    }
    if (contents & HAS_COUNTERS && definitions_count_counters(definitions) == 0)
        contents &= ~(unsigned)HAS_COUNTERS;
    return contents |
           (contents & HAS_CALLS && definitions->contexts.count == 0 ? HAS_UNSAMPLED_CALLS : 0U) |
           (tasks_present(index) ? HAS_TASKS : 0U) | (io_present(index) ? HAS_IO : 0U) |
           (definitions->dataflow.is_present ? HAS_DATAFLOW : 0U) |
           (any_ends_early && may_have_stood_still(trace) ? HAS_STANDSTILL : 0U);
}
