#include "export/lane_walk.h"

#include "index/query/calls.h"

#include <string.h>

struct walk {
    struct query *query;
    uint32_t lane;
    struct range window;
    bool stays_open;
    change_handler *handle;
    void *context;
    bool stopped;
    /* By frame of the lane's own stack: whether the handler knows it. It does not know those that
     * end just as the window begins. */
    byte_array known;
    size_t unknown_count;
    index_array survivors; /* The places of the earlier frames that outlast the first instant. */
    index_array regions;
};

/* The frames that a step takes off a stack of `depth`, from `step->kept` on. */
static size_t frames_ended(const struct walk *walk, const struct step *step, size_t depth) {
    if (step->kept >= depth)
        return 0;
    return step_moves_frames(&walk->query->tracker, step) ? 1 : depth - step->kept;
}

/* A lane's last step has no event, and ends its unfinished calls. */
static bool is_left_out(const struct walk *walk, const struct decoded_leaf *decoded, size_t index) {
    return walk->stays_open && index >= decoded->batch.count;
}

static void hand_over(struct walk *walk, const struct change *change) {
    if (!walk->stopped && !walk->handle(walk->context, change))
        walk->stopped = true;
}

static bool follow_first_instant(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct walk *walk = context;
    const struct step *step = &decoded->steps[index];
    index_array *places = &walk->survivors;
    if (step->time > walk->window.begin || is_left_out(walk, decoded, index))
        return true;
    size_t ended = frames_ended(walk, step, places->count);
    if (ended > 0) {
        places->count -= ended;
        memmove(places->items + step->kept, places->items + step->kept + ended,
                (places->count - step->kept) * sizeof *places->items);
    }
    return false;
}

static void reopen_call(struct walk *walk, position before, uint32_t depth) {
    struct call call;
    if (!call_after_step(walk->query, walk->lane, before, depth, &call)) {
        walk->stopped = true; /* Cancelled, or the file has changed. */
        return;
    }
    const struct decoded_leaf *decoded =
        query_decode(walk->query, walk->lane, call.enter / POSITIONS_PER_LEAF);
    struct change change = change_of_step(decoded, call.enter % POSITIONS_PER_LEAF);
    change.cause = CHANGE_REOPENING;
    change.time = walk->window.begin;
    change.begun = 1;
    change.regions = &paths_get(walk->query->index->paths, call.path)->region;
    hand_over(walk, &change);
}

static void reopen_calls(struct walk *walk, position before) {
    struct query *query = walk->query;
    uint32_t path = query_path_after(query, walk->lane, before);
    for (uint32_t place = 0; place < paths_get(query->index->paths, path)->depth; place++) {
        array_push(&walk->survivors, place);
        array_push(&walk->known, false);
    }
    query_search(query, walk->lane, before + 1, FORWARD,
                 &(struct search){.accept = follow_first_instant, .context = walk});
    walk->unknown_count = walk->known.count - walk->survivors.count;
    for (size_t i = 0; i < walk->survivors.count && !walk->stopped; i++) {
        walk->known.items[walk->survivors.items[i]] = true;
        reopen_call(walk, before, walk->survivors.items[i] + 1);
    }
    array_free(&walk->survivors);
}

static size_t count_known(const struct walk *walk, size_t first, size_t count) {
    if (LIKELY(walk->unknown_count == 0))
        return count;
    size_t known = 0;
    for (size_t i = first; i < first + count; i++)
        known += walk->known.items[i];
    return known;
}

static void end_frames(struct walk *walk, const struct step *step, struct change *change) {
    byte_array *known = &walk->known;
    size_t ended = frames_ended(walk, step, known->count);
    if (ended == 0)
        return;
    change->first_ended = count_known(walk, 0, step->kept);
    change->ended = count_known(walk, step->kept, ended);
    walk->unknown_count -= ended - change->ended;
    known->count -= ended;
    if (known->count > step->kept)
        memmove(known->items + step->kept, known->items + step->kept + ended,
                known->count - step->kept);
}

static bool follow_step(void *context, const struct decoded_leaf *decoded, size_t index) {
    struct walk *walk = context;
    const struct step *step = &decoded->steps[index];
    if (step->time >= walk->window.end || is_left_out(walk, decoded, index))
        return true;
    array_reserve(&walk->regions, step->entered);
    struct change change = change_of_step(decoded, index);
    change.begun = step->entered;
    change.regions = walk->regions.items;
    end_frames(walk, step, &change);
    uint32_t path = step->path;
    for (size_t i = step->entered; i-- > 0;) {
        const struct path *frame = paths_get(walk->query->index->paths, path);
        walk->regions.items[i] = frame->region;
        array_push(&walk->known, true);
        path = frame->parent;
    }
    hand_over(walk, &change);
    return walk->stopped;
}

static position step_before_window(const struct walk *walk) {
    const struct tree *tree = index_tree(walk->query->index, walk->lane);
    if (tree_range(tree).end >= walk->window.begin)
        return query_step_before(walk->query, walk->lane, walk->window.begin);
    size_t leaf = tree_leaf_count(tree) - 1;
    leaf -= tree->leaves.items[leaf].events == 0;
    return position_of(leaf, tree->leaves.items[leaf].events - 1);
}

void lane_walk(struct query *query, uint32_t lane, struct range window, bool stays_open,
               change_handler *handle, void *context) {
    const struct tree *tree = index_tree(query->index, lane);
    if (tree->events == 0 || (tree_range(tree).end < window.begin && !stays_open) ||
        window.begin >= window.end)
        return;
    struct walk walk = {.query = query,
                        .lane = lane,
                        .window = window,
                        .stays_open = stays_open,
                        .handle = handle,
                        .context = context};
    position before = step_before_window(&walk);
    if (before != NO_POSITION)
        reopen_calls(&walk, before);
    query_search(query, lane, before == NO_POSITION ? 0 : before + 1, FORWARD,
                 &(struct search){.accept = follow_step, .context = &walk});
    for (size_t open = stays_open ? 0 : walk.known.count - walk.unknown_count; open-- > 0;)
        hand_over(&walk, &(struct change){.cause = CHANGE_CLOSING,
                                          .time = window.end,
                                          .first_ended = open,
                                          .ended = 1});
    array_free(&walk.known);
    array_free(&walk.regions);
}
