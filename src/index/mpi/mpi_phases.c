#include "index/mpi/mpi_phases.h"

#include "index/query/calls.h"

static mpi_phase_calls find_in_lanes(struct index *index, enum mpi_phase_kind kind, size_t lanes) {
    const struct definitions *definitions = index->definitions;
    enum blocking wanted = kind == LAST_EXIT_FROM_INIT ? BLOCKS_IN_INIT : BLOCKS_IN_FINALIZE;
    bool *holds = memory_new(definitions->regions.count, sizeof *holds);
    struct region_set regions = {.holds = holds};
    for (uint32_t region = 0; region < definitions->regions.count; region++) {
        holds[region] = definitions->regions.items[region].mpi.blocking == wanted;
        regions.mask |= holds[region] ? region_bit(region) : 0;
    }
    mpi_phase_calls calls = {0};
    struct query *query = query_open(index_unfiltered(index), NULL);
    for (uint32_t lane = 0; regions.mask && lane < lanes; lane++) {
        struct call call;
        if (call_find(query, lane, 0, FORWARD, (struct call_filter){.regions = &regions}, &call))
            array_push(&calls, call);
    }
    query_close(query);
    free(holds);
    return calls;
}

mpi_phase_calls find_mpi_phase_calls(struct index *index, enum mpi_phase_kind kind) {
    return find_in_lanes(index, kind, index->definitions->lanes.count);
}

ticks end_of_first_init(struct index *index) {
    mpi_phase_calls calls =
        find_in_lanes(index, LAST_EXIT_FROM_INIT, SMALLER(index->definitions->lanes.count, 1));
    ticks end = calls.count && !calls.items[0].unfinished ? calls.items[0].span.end : 0;
    array_free(&calls);
    return end;
}

struct mpi_phase find_mpi_phase(struct index *index, enum mpi_phase_kind kind) {
    mpi_phase_calls calls = find_mpi_phase_calls(index, kind);
    struct mpi_phase last = {0, NONE};
    array_each(call, &calls) {
        ticks time = kind == LAST_EXIT_FROM_INIT ? call->span.end : call->span.begin;
        if (last.lane == NONE || time > last.time)
            last = (struct mpi_phase){time, call->lane};
    }
    array_free(&calls);
    return last;
}
