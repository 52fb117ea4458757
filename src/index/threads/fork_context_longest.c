/* Declared in fork_context.h. */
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

struct contest {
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

static void compete(const struct contest *contest, size_t job, struct query *query,
                    struct range window, uint32_t prefix) {
    struct region_set regions = contest->regions;
    struct call *best = &contest->calls[job];
    struct call call;
    regions.path = path_inside(query->index->paths, contest->path, prefix);
    if (regions.path != NONE && window.begin < window.end &&
        call_longest(query, contest->lanes->items[job], window, &regions, &call) &&
        (best->depth == 0 || range_length(call.span) > range_length(best->span)))
        *best = call;
}

static void enter_lane(void *context, size_t job, struct query *query) {
    const struct contest *contest = context;
    const struct paths *paths = query->index->paths;
    const struct prefixes *prefixes = prefixes_of_lane(query, contest->lanes->items[job]);
    if (!prefixes) {
        compete(contest, job, query, contest->window, PATH_ROOT);
        return;
    }
    for (const struct prefix_stretch *stretch = stretch_reaching(prefixes, contest->window.begin),
                                     *next;
         stretch && !cancelled(query->cancel); stretch = next) {
        next = next_in_window(prefixes, stretch, contest->window);
        for (const struct path *frame = paths_get(paths, contest->path); frame->depth > 0;
             frame = paths_get(paths, frame->parent))
            if (stretch_prefix(prefixes, stretch, frame->region) == frame->parent)
                compete(contest, job, query, part_of_window(stretch, next, contest->window),
                        frame->parent);
    }
}

bool fork_context_longest_call(struct index *index, unsigned threads, const index_array *lanes,
                               struct range window, uint32_t path, const cancel_token *cancel,
                               struct call *call) {
    uint32_t region = paths_get(index->paths, path)->region;
    bool *holds = memory_new(index->definitions->regions.count, sizeof *holds);
    holds[region] = true;
    struct contest contest = {.lanes = lanes,
                              .window = window,
                              .path = path,
                              .regions = {.holds = holds, .mask = region_bit(region)},
                              .calls = memory_new(lanes->count, sizeof *contest.calls)};
    queries_run(index, threads, lanes->count, enter_lane, &contest, cancel);
    bool found = false;
    for (const struct call *best = contest.calls; best < contest.calls + lanes->count; best++) {
        if (best->depth > 0 && (!found || range_length(best->span) > range_length(call->span))) {
            *call = *best;
            found = true;
        }
    }
    free(contest.calls);
    free(holds);
    return found;
}
