/* Declared in continued.h. Stretches part at steps, which may share their time, so a window cannot
 * simply be cut into one for each. */
#include "index/threads/continued.h"

#include "index/query/totals.h"
#include "index/tasks/tasks.h"

struct summing {
    struct query *query;
    uint32_t lane;
    struct range window;
    const struct prefixes *prefixes;
    const struct prefix_stretch *stretch; /* That `own` is of. */
    struct tally own;
    struct tally *continued;
    struct grafts grafts;
};

static void add_total(struct summing *summing, const struct prefix_stretch *stretch,
                      struct total total) {
    total.path = stretch_continue(summing->prefixes, stretch, &summing->grafts, total.path);
    tally_add(summing->continued, &total);
}

static void hand_over_stretch(struct summing *summing) {
    array_each(total, &summing->own.totals)
        add_total(summing, summing->stretch, *total);
    tally_clear(&summing->own);
}

/* NULL after the last. */
static const struct prefix_stretch *next_stretch(const struct summing *summing) {
    bool is_last = summing->stretch == array_last(&summing->prefixes->stretches);
    return is_last ? NULL : summing->stretch + 1;
}

static void go_to_step(struct summing *summing, position step) {
    const struct prefix_stretch *next = next_stretch(summing);
    if (next && step >= next->step) {
        hand_over_stretch(summing);
        summing->stretch = stretch_of_step(summing->prefixes, step);
    }
}

static void add_leaf(struct summing *summing, const struct part *leaf) {
    const struct replay *replay = query_replay(summing->query, summing->lane, leaf->first_leaf);
    for (size_t i = 0; i < replay->count && replay->steps[i].time < summing->window.end; i++) {
        const struct step *step = &replay->steps[i];
        ticks until = i + 1 < replay->count ? step[1].time : leaf->range.end;
        if (until < summing->window.begin)
            continue;
        go_to_step(summing, position_of(leaf->first_leaf, i));
        tally_at(&summing->own, step->path)->time +=
            range_overlap((struct range){step->time, until}, summing->window);
        if (step->time < summing->window.begin || step_resumes(replay, i))
            continue;
        uint32_t path = step->path;
        for (uint32_t call = 0; call < step->entered; call++) {
            tally_at(&summing->own, path)->calls++;
            path = paths_get(summing->grafts.paths, path)->parent;
        }
    }
}

static enum visit add_part(void *context, const struct part *part) {
    struct summing *summing = context;
    if (cancelled(summing->query->cancel))
        return VISIT_STOP;
    go_to_step(summing, position_of(part->first_leaf, 0));
    const struct prefix_stretch *next = next_stretch(summing);
    if (part->total_count > 0 && part->range.begin >= summing->window.begin &&
        part->range.end < summing->window.end && (!next || part->range.end < next->begin)) {
        for (size_t i = 0; i < part->total_count; i++)
            tally_add(&summing->own, &part->totals[i]);
        return VISIT_NEXT;
    }
    if (part->is_leaf)
        add_leaf(summing, part);
    return VISIT_DESCEND;
}

/* Moves one call of each frame of a stack out of `own`, where it is counted there. */
static void settle_stack(struct summing *summing, uint32_t path, position step) {
    const struct prefix_stretch *stretch = stretch_of_step(summing->prefixes, step);
    for (; path != PATH_ROOT; path = paths_get(summing->grafts.paths, path)->parent) {
        struct total *open = tally_at(&summing->own, path);
        if (open->calls > 0) {
            open->calls--;
            add_total(summing, stretch, (struct total){.calls = 1, .path = path});
        }
    }
}

static void settle_suspended(void *summing, uint32_t task, uint32_t path, position resumption) {
    (void)task;
    settle_stack(summing, path, resumption);
}

/* Those are suspended, or were running, or are resumed at the window's very first instant. */
static void add_calls_already_open(struct summing *summing) {
    struct query *query = summing->query;
    ticks instant = summing->window.begin;
    totals_in_window(query, summing->lane, (struct range){instant, instant}, &summing->own);
    tasks_suspended_at(query, summing->lane, instant, settle_suspended, summing);
    position before = query_step_before(query, summing->lane, instant);
    if (before != NO_POSITION)
        settle_stack(summing, query->replay.steps[before % POSITIONS_PER_LEAF].path, before);
    summing->stretch = stretch_reaching(summing->prefixes, instant + 1);
    hand_over_stretch(summing);
}

static void sum_lane(struct query *query, uint32_t lane, struct range window, bool counts_calls,
                     struct tally *tally) {
    const struct prefixes *prefixes = prefixes_of_lane(query, lane);
    if (!prefixes) {
        (counts_calls ? totals_in_window : times_in_window)(query, lane, window, tally);
        return;
    }
    struct summing summing = {.query = query,
                              .lane = lane,
                              .window = window,
                              .prefixes = prefixes,
                              .continued = tally,
                              .grafts = {.paths = query->index->paths}};
    if (counts_calls)
        add_calls_already_open(&summing);
    summing.stretch = prefixes->stretches.items;
    tree_visit_window(index_tree(query->index, lane), window, add_part, &summing);
    hand_over_stretch(&summing);
    tally_free(&summing.own);
    grafts_free(&summing.grafts);
}

void continued_totals(struct query *query, uint32_t lane, struct range window,
                      struct tally *tally) {
    sum_lane(query, lane, window, true, tally);
}

void continued_times(struct query *query, uint32_t lane, struct range window, struct tally *tally) {
    sum_lane(query, lane, window, false, tally);
}
