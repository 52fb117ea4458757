#include "analysis/waits/external_causes.h"

#include "index/query/tracer_overhead.h"
#include "report/lanes.h"

/* No more than the lead leaves open, since an MPI_Init may have made up for the start. */
ticks late_start_of(const struct diagnosis *diagnosis, struct wait_ref ref, ticks lead) {
    const struct index *index = diagnosis->unfiltered->index;
    const struct wait *wait = wait_at(diagnosis->log, ref);
    if (range_length(wait->span) <= lead ||
        main_lane_of(index->definitions, wait->partner) != wait->partner)
        return 0;
    const struct tree *theirs = index_tree(index, wait->partner);
    const struct tree *mine = index_tree(index, main_lane_of(index->definitions, ref.lane));
    if (theirs->events == 0 || mine->events == 0)
        return 0;
    struct range absence = {tree_range(mine).begin, tree_range(theirs).begin};
    if (absence.begin >= absence.end)
        return 0;
    return SMALLER(range_length(absence), range_length(wait->span) - lead);
}

struct flush_sum {
    const struct diagnosis *diagnosis;
    struct query *query;
    uint32_t lane;
    struct range rest; /* Flushes that overlap count once. */
    struct path_totals *totals;
};

static bool add_flush(void *context, enum tracer_overhead_kind kind, struct range span) {
    struct flush_sum *sum = context;
    if (kind == TRACER_OVERHEAD_FLUSH && range_overlap(span, sum->rest) > 0) {
        span = range_within(span, sum->rest);
        busy_totals(sum->diagnosis, sum->query, sum->lane, span, sum->totals);
        sum->rest.begin = span.end;
    }
    return true;
}

static ticks time_of(const struct path_totals *totals) {
    ticks time = 0;
    array_each(total, &totals->totals)
        time += total->time;
    return time;
}

ticks flush_totals(const struct diagnosis *diagnosis, struct query *query, uint32_t lane,
                   struct range range, struct path_totals *totals) {
    struct flush_sum sum = {diagnosis, query, lane, range, totals};
    ticks before = time_of(totals);
    if (range.begin < range.end)
        tracer_overheads_overlapping(diagnosis->index, lane, range, add_flush, &sum);
    return time_of(totals) - before;
}

void flush_delays(const struct diagnosis *diagnosis, struct query *query, struct wait_ref ref,
                  ticks since, struct path_totals *totals) {
    const struct wait *wait = wait_at(diagnosis->log, ref);
    path_totals_clear(totals);
    ticks theirs = flush_totals(diagnosis, query, wait->partner,
                                (struct range){since, wait->span.end}, totals);
    if (theirs == 0)
        return;
    struct path_totals own = {0};
    ticks mine =
        flush_totals(diagnosis, query, ref.lane, (struct range){since, wait->span.begin}, &own);
    path_totals_free(&own);
    array_each(total, &totals->totals)
        total->time = (ticks)((uint128)total->time * (theirs - SMALLER(theirs, mine)) / theirs);
}
