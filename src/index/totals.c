#include "index/totals.h"

struct summing {
    struct query *query;
    uint32_t lane;
    struct range window;
    struct tally *tally;
};

static void add_leaf(const struct summing *summing, const struct part *leaf) {
    const struct replay *replay = query_replay(summing->query, summing->lane, leaf->first_leaf);
    const struct walker *walker = &summing->query->walker;
    for (size_t i = 0; i < replay->count && replay->steps[i].time < summing->window.end; i++) {
        const struct step *step = &replay->steps[i];
        ticks until = i + 1 < replay->count ? step[1].time : leaf->range.end;
        if (until < summing->window.begin)
            continue;
        tally_at(summing->tally, step->path)->time +=
            range_overlap((struct range){step->time, until}, summing->window);
        uint32_t path = step->path;
        for (uint32_t call = 0; call < step->entered && step->time >= summing->window.begin;
             call++, path = walker_slot(walker, path)->parent->path)
            tally_at(summing->tally, path)->calls++;
    }
}

static enum visit add_part(void *context, const struct part *part) {
    const struct summing *summing = context;
    if (cancelled(summing->query->cancel))
        return VISIT_STOP;
    if (part->total_count > 0 && part->range.begin >= summing->window.begin &&
        part->range.end < summing->window.end) {
        for (size_t i = 0; i < part->total_count; i++)
            tally_add(summing->tally, &part->totals[i]);
        return VISIT_NEXT;
    }
    if (part->is_leaf)
        add_leaf(summing, part);
    return VISIT_DESCEND;
}

/* The calls that began before an instant, while the events at that instant end some of them. */
struct survivors {
    const struct walker *walker;
    ticks instant;
    uint32_t path;  /* They are its outermost frames, */
    uint32_t count; /* this many. */
};

static bool pass_step(void *context, const struct replay *replay, size_t index) {
    struct survivors *survivors = context;
    const struct step *step = &replay->steps[index];
    if (step->time > survivors->instant)
        return true;
    survivors->path = step->path;
    if (step->time < survivors->instant)
        survivors->count = walker_slot(survivors->walker, step->path)->depth;
    else if (step->kept < survivors->count)
        survivors->count =
            step_moves_frames(survivors->walker, step) ? survivors->count - 1 : step->kept;
    return false;
}

static void add_calls_already_open(const struct summing *summing) {
    struct query *query = summing->query;
    position before = query_step_before(query, summing->lane, summing->window.begin);
    if (before == NO_POSITION)
        return;
    struct survivors survivors = {&query->walker, summing->window.begin, PATH_ROOT, 0};
    query_search(query, summing->lane, before, FORWARD,
                 &(struct search){.accept = pass_step, .context = &survivors});
    const struct paths *paths = query->index->paths;
    for (uint32_t path = paths_ancestor(paths, survivors.path, survivors.count); path != PATH_ROOT;
         path = paths_get(paths, path)->parent)
        tally_at(summing->tally, path)->calls++;
}

void totals_in_window(struct query *query, uint32_t lane, struct range window,
                      struct tally *tally) {
    struct summing summing = {query, lane, window, tally};
    add_calls_already_open(&summing);
    tree_visit_window(index_tree(query->index, lane), window, add_part, &summing);
}

static uint64_t events_before(struct query *query, uint32_t lane, ticks time) {
    const struct tree *tree = index_tree(query->index, lane);
    if (tree->events == 0 || time > tree_range(tree).end)
        return tree->events;
    position last = query_step_before(query, lane, time);
    if (last == NO_POSITION)
        return 0;
    uint64_t count = last % POSITIONS_PER_LEAF + 1;
    for (size_t leaf = 0; leaf < last / POSITIONS_PER_LEAF; leaf++)
        count += tree->leaves.items[leaf].events;
    return count;
}

uint64_t events_in_window(struct query *query, uint32_t lane, struct range window) {
    return events_before(query, lane, window.end) - events_before(query, lane, window.begin);
}
