/* Finds the longest call of a path that continues from a fork. Declared in fork_context.h. */
#include "index/threads/fork_context.h"

/* The stretch after this one, if it begins before the window ends. */
static const struct prefix_stretch *next_in_window(const struct prefixes *prefixes,
                                                   const struct prefix_stretch *stretch,
                                                   struct range window) {
    bool has_next = stretch < array_last(&prefixes->stretches) && stretch[1].begin < window.end;
    return has_next ? stretch + 1 : NULL;
}

static struct range part_of_window(const struct prefix_stretch *stretch,
                                   const struct prefix_stretch *next, struct range window) {
    return (struct range){LARGER(stretch->begin, window.begin), next ? next->begin : window.end};
}

struct longest_search {
    const index_array *lanes;
    struct range window;
    uint32_t path;
    struct region_set regions;
    struct call *calls; /* By job. Where none is found, the depth is 0. */
};

/* The frames of `path` that lie inside `prefix`, or NONE. */
static uint32_t path_inside(struct paths *paths, uint32_t path, uint32_t prefix) {
    index_array regions = {0};
    for (; path != prefix; path = paths_get(paths, path)->parent)
        array_push(&regions, paths_get(paths, path)->region);
    uint32_t inside = PATH_ROOT;
    while (regions.count > 0 && inside != NONE)
        inside = paths_child(paths, inside, regions.items[--regions.count]);
    array_free(&regions);
    return inside;
}

static void search_part(const struct longest_search *search, size_t job, struct query *query,
                        struct range window, uint32_t prefix) {
    struct region_set regions = search->regions;
    struct call *best = &search->calls[job];
    struct call call;
    regions.path = path_inside(query->index->paths, search->path, prefix);
    if (regions.path != NONE && window.begin < window.end &&
        call_longest(query, search->lanes->items[job], window, &regions, &call) &&
        (best->depth == 0 || range_length(call.span) > range_length(best->span)))
        *best = call;
}

static void search_lane(void *context, size_t job, struct query *query) {
    const struct longest_search *search = context;
    const struct paths *paths = query->index->paths;
    const struct prefixes *prefixes = prefixes_of_lane(query, search->lanes->items[job]);
    if (!prefixes) {
        search_part(search, job, query, search->window, PATH_ROOT);
        return;
    }
    for (const struct prefix_stretch *stretch = stretch_reaching(prefixes, search->window.begin),
                                     *next;
         stretch && !cancelled(query->cancel); stretch = next) {
        next = next_in_window(prefixes, stretch, search->window);
        for (const struct path *frame = paths_get(paths, search->path); frame->depth > 0;
             frame = paths_get(paths, frame->parent))
            if (stretch_prefix(prefixes, stretch, frame->region) == frame->parent)
                search_part(search, job, query, part_of_window(stretch, next, search->window),
                            frame->parent);
    }
}

bool fork_context_longest_call(struct index *index, unsigned threads, const index_array *lanes,
                               struct range window, uint32_t path, const cancel_token *cancel,
                               struct call *call) {
    uint32_t region = paths_get(index->paths, path)->region;
    bool *holds = memory_new(index->definitions->regions.count, sizeof *holds);
    holds[region] = true;
    struct longest_search search = {.lanes = lanes,
                                    .window = window,
                                    .path = path,
                                    .regions = {.holds = holds, .mask = region_bit(region)},
                                    .calls = memory_new(lanes->count, sizeof *search.calls)};
    queries_run(index, threads, lanes->count, search_lane, &search, cancel);
    bool found = false;
    for (const struct call *best = search.calls; best < search.calls + lanes->count; best++) {
        if (best->depth > 0 && (!found || range_length(best->span) > range_length(call->span))) {
            *call = *best;
            found = true;
        }
    }
    free(search.calls);
    free(holds);
    return found;
}
