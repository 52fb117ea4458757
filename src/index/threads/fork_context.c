#include "index/threads/fork_context.h"

#include "index/query/side_tables.h"
#include "index/threads/fork_scan.h"

static void free_prefixes(void *prefixes) {
    prefixes_free(prefixes);
}

static const struct side_table table = {.id = SIDE_FORK_CONTEXTS,
                                        .follows_filter = true,
                                        .kinds = FORK_KINDS,
                                        .entry_size = sizeof(struct prefixes),
                                        .build = scan_forks,
                                        .free = free_prefixes};

const struct prefixes *prefixes_of_lane(struct query *query, uint32_t lane) {
    const struct prefixes *prefixes = side_table_entry(query->index, &table, lane, query->cancel);
    return prefixes && prefixes->stretches.count > 0 ? prefixes : NULL;
}

void fork_contexts_prepare(struct index *index, const struct rank_set *ranks, unsigned threads,
                           const cancel_token *cancel) {
    side_table_prepare(index, &table, ranks, threads, cancel);
}

uint32_t fork_context_path_by_scan(struct query *query, struct fork_paths *fork_paths,
                                   uint32_t lane, position step, uint32_t path) {
    const struct prefixes *prefixes = prefixes_of_lane(query, lane);
    return prefixes ? stretch_continue(prefixes, stretch_of_step(prefixes, step), fork_paths, path)
                    : path;
}
