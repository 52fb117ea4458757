#include "index/threads/fork_context.h"

#include "index/threads/fork_scan.h"

struct scanned_rank {
    _Atomic(struct prefixes *) by_lane; /* NULL until it is scanned. */
};

struct fork_contexts {
    const struct definitions *definitions;
    struct scanned_rank *by_rank;
};

struct fork_contexts *fork_contexts_new(const struct definitions *definitions) {
    struct fork_contexts *fork_contexts = memory_new(1, sizeof *fork_contexts);
    fork_contexts->definitions = definitions;
    fork_contexts->by_rank = memory_new(definitions->ranks.count, sizeof *fork_contexts->by_rank);
    return fork_contexts;
}

static void free_rank(const struct rank *process, struct prefixes *prefixes) {
    for (uint32_t i = 0; prefixes && i < process->lane_count; i++)
        prefixes_free(&prefixes[i]);
    free(prefixes);
}

void fork_contexts_free(struct fork_contexts *fork_contexts) {
    for (size_t rank = 0; rank < fork_contexts->definitions->ranks.count; rank++)
        free_rank(&fork_contexts->definitions->ranks.items[rank],
                  fork_contexts->by_rank[rank].by_lane);
    free(fork_contexts->by_rank);
    free(fork_contexts);
}

/* NULL if the scan is cancelled, or the trace is still loading. */
static const struct prefixes *prefixes_of_rank(struct query *query, uint32_t rank) {
    struct index *index = query->index;
    const struct rank *process = &index->definitions->ranks.items[rank];
    _Atomic(struct prefixes *) *kept = &index->fork_contexts->by_rank[rank].by_lane;
    struct prefixes *known = atomic_load(kept);
    if (known || !atomic_load(&index->complete) || cancelled(query->cancel))
        return known;
    struct prefixes *scanned = rank_may_have_prefixes(index, rank)
                                   ? scan_forks(query, rank)
                                   : memory_new(process->lane_count, sizeof *scanned);
    if (!cancelled(query->cancel) && atomic_compare_exchange_strong(kept, &known, scanned))
        return scanned;
    free_rank(process, scanned);
    return known;
}

const struct prefixes *prefixes_of_lane(struct query *query, uint32_t lane) {
    const struct definitions *definitions = query->index->definitions;
    uint32_t rank = rank_of(definitions, lane);
    const struct prefixes *prefixes = prefixes_of_rank(query, rank);
    if (!prefixes)
        return NULL;
    prefixes += lane - definitions->ranks.items[rank].first_lane;
    return prefixes->stretches.count > 0 ? prefixes : NULL;
}

static void prepare_rank(void *context, size_t job, struct query *query) {
    prefixes_of_rank(query, ((const index_array *)context)->items[job]);
}

void fork_contexts_prepare(struct index *index, const struct rank_set *ranks, unsigned threads,
                           const cancel_token *cancel) {
    index_array wanted = {0};
    for (uint32_t rank = 0; rank < index->definitions->ranks.count; rank++)
        if (rank_set_holds(ranks, rank) &&
            !atomic_load(&index->fork_contexts->by_rank[rank].by_lane))
            array_push(&wanted, rank);
    queries_run(index, threads, wanted.count, prepare_rank, &wanted, cancel);
    array_free(&wanted);
}

uint32_t fork_context_path_by_scan(struct query *query, struct fork_paths *fork_paths,
                                   uint32_t lane, position step, uint32_t path) {
    const struct prefixes *prefixes = prefixes_of_lane(query, lane);
    return prefixes ? stretch_continue(prefixes, stretch_of_step(prefixes, step), fork_paths, path)
                    : path;
}
