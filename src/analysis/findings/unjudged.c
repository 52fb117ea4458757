#include "analysis/findings/unjudged.h"

#include "analysis/mpi/blocking.h"
#include "analysis/waits/diagnosis.h"
#include "index/threads/continued.h"

static bool needs_partner(const struct inquiry *inquiry, uint32_t path) {
    if (path == PATH_ROOT)
        return false;
    uint32_t region = paths_get(inquiry->trace->index->paths, path)->region;
    struct blocking_calls calls = blocking_calls_new(inquiry->definitions);
    enum blocking blocking = calls.by_region[region].blocking;
    blocking_calls_free(&calls);
    return blocking > BLOCKS_POLLING && blocking <= BLOCKS_ON_ALL_MEMBERS;
}

static bool is_mpi_record(const struct replay *replay, size_t step) {
    if (step >= replay->batch.count)
        return false;
    unsigned kind = replay->batch.events[step].kind;
    return kind >= EVENT_SEND && kind <= EVENT_COLLECTIVE_COMPLETE;
}

static bool is_record_or_later(void *context, const struct replay *replay, size_t step) {
    return replay->steps[step].time > *(const ticks *)context || is_mpi_record(replay, step);
}

static bool has_record(const struct inquiry *inquiry, const struct call *call) {
    struct query *query =
        query_open(index_unfiltered(inquiry->trace->index), inquiry->request->cancel);
    ticks end = call->span.end;
    position found = query_search(query, call->lane, call->enter, FORWARD,
                                  &(struct search){NULL, is_record_or_later, &end});
    query_close(query);
    return found < call->leave;
}

static bool is_unpaired(const struct inquiry *inquiry, const struct call *call) {
    array_each(begin, &diagnosis_of(inquiry->trace)->log->lanes[call->lane].unpaired_calls)
        if (*begin == call->span.begin)
            return true;
    return false;
}

static ticks time_on_lane(const struct inquiry *inquiry, uint32_t lane, uint32_t path) {
    struct call call;
    if (busy_time(inquiry, lane, path) == 0 ||
        !continued_call_longest(inquiry->trace->index, 1, &(index_array){&lane, 1, 1},
                                inquiry->window, path, inquiry->request->cancel, &call))
        return 0;
    if (has_record(inquiry, &call) && !is_unpaired(inquiry, &call))
        return 0;
    return SMALLER(range_overlap(call.span, inquiry->window), busy_time(inquiry, lane, path));
}

ticks unjudged_time(const struct inquiry *inquiry, uint32_t lane, uint32_t path) {
    return needs_partner(inquiry, path) ? time_on_lane(inquiry, lane, path) : 0;
}

double unjudged_time_of_lanes(const struct inquiry *inquiry, uint32_t path) {
    if (!needs_partner(inquiry, path))
        return 0;
    double time = 0;
    for (uint32_t lane = 0; lane < inquiry->definitions->lanes.count; lane++)
        if (request_holds_lane(inquiry->request, lane))
            time += (double)time_on_lane(inquiry, lane, path);
    return time;
}
