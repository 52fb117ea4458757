#include "export/cut/cut_extent.h"

#include "analysis/hang/standstill.h"
#include "index/query/totals.h"
#include "otf2/events/call_hints.h"

static bool is_whole(const struct trace *trace, const struct selection *selection) {
    for (uint32_t rank = 0; rank < trace->definitions->ranks.count; rank++)
        if (!rank_set_holds(&selection->ranks, rank))
            return false;
    struct range all = trace_range(trace);
    return !trace->index->unfiltered && selection->window.begin <= all.begin &&
           selection->window.end >= all.end;
}

static bool only_ends_from(struct query *query, uint32_t lane, ticks time) {
    const struct tree *tree = index_tree(query->index, lane);
    if (tree->events == 0 || tree_range(tree).end < time ||
        query->index->definitions->lanes.items[lane].kind == LANE_METRIC)
        return true;
    if (events_in_window(query, lane, (struct range){time, UINT64_MAX}) > 1)
        return false;
    const struct batch *batch = &query_decode(query, lane, tree_leaf_count(tree) - 1)->batch;
    return batch->count > 0 && read_ending(batch, &batch->events[batch->count - 1]);
}

static bool holds_last_work(const struct trace *trace, const struct selection *selection,
                            const cancel_token *cancel) {
    struct query *query = query_open(index_unfiltered(trace->index), cancel);
    bool holds = true;
    for (uint32_t lane = 0; holds && lane < trace->definitions->lanes.count; lane++)
        holds = !rank_set_holds(&selection->ranks, rank_of(trace->definitions, lane)) ||
                only_ends_from(query, lane, selection->window.end);
    query_close(query);
    return holds;
}

struct cut_extent cut_extent_of(const struct trace *trace, const struct selection *selection,
                                const cancel_token *cancel) {
    struct cut_extent extent = {.is_whole = is_whole(trace, selection)};
    if (selection->window.begin >= trace_range(trace).end ||
        !holds_last_work(trace, selection, cancel))
        return extent;
    struct standstill standstill = standstill_find(trace, cancel);
    extent.holds_kill = standstill.was_killed;
    extent.kill_note = standstill.was_killed ? standstill_note(&standstill) : NULL;
    standstill_free(&standstill);
    return extent;
}
