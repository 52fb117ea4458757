/* A filtered tree from a verdict on each call. Declared in filtered_trees.h. */
#include "index/filter/filtered_trees.h"

#include "index/query/open_calls.h"
#include "index/tasks/tasks.h"
#include "index/tree/tree_writer.h"

struct judging {
    const struct sieve *sieve;
    struct lens *lens;
    struct call_facts facts;
    bool on_gpu;
};

static void judge_call(void *context, const struct open_call *call, ticks end) {
    struct judging *judging = context;
    const struct path *path = paths_get(judging->facts.paths, call->path);
    judging->facts.region = path->region;
    judging->facts.callers = judging->on_gpu ? PATH_ROOT : path->parent;
    judging->facts.duration = end - call->begin;
    if (judging->sieve->keeps_call(judging->sieve->context, &judging->facts))
        bits_add(&judging->lens->calls, call->number);
}

static void judge_calls(struct lens *lens, struct query *query, uint32_t lane,
                        const struct sieve *sieve) {
    struct judging judging = {sieve,
                              lens,
                              {.paths = query->index->paths, .lane = lane},
                              query->index->definitions->lanes.items[lane].kind == LANE_GPU};
    struct open_calls open = {0};
    size_t leaves = tree_leaf_count(index_tree(query->index, lane));
    uint64_t open_bits = 0;
    for (size_t leaf = 0; leaf < leaves && !cancelled(query->cancel); leaf++) {
        array_push(&lens->leaves, (struct leaf_bits){open.begun, open_bits});
        open_bits += open.stack.count;
        const struct replay *replay = query_replay(query, lane, leaf);
        for (size_t step = 0; step < replay->count; step++)
            open_calls_follow(&open, &query->walker, replay, step, judge_call, &judging);
    }
    array_free(&open.stack);
}

static void note_length(void *tally, const struct open_call *call, ticks end) {
    struct total *total = tally_at(tally, call->path);
    total->longest = LARGER(total->longest, end - call->begin);
}

/* Leaves the totals in the query's tally. */
static void sum_leaf(struct query *query, struct open_calls *open, struct leaf *leaf, ticks end,
                     struct tree *tree) {
    const struct replay *replay = &query->replay;
    struct tally *tally = &query->tally;
    tally_clear(tally);
    tally_at(tally, replay->path_before);
    leaf->path = replay->path_before;
    leaf->summary.floor = (uint16_t)open->stack.count;
    for (size_t i = 0; i < replay->count; i++) {
        const struct step *step = &replay->steps[i];
        open_calls_follow(open, &query->walker, replay, i, note_length, tally);
        for (size_t call = open->stack.count - step->entered; call < open->stack.count; call++)
            tally_at(tally, open->stack.items[call].path)->calls += !step_resumes(replay, i);
        tally_at(tally, step->path)->time +=
            (i + 1 < replay->count ? step[1].time : end) - step->time;
        leaf->summary.floor = SMALLER(leaf->summary.floor, step->kept);
        tree->deepest = LARGER(tree->deepest, (uint32_t)open->stack.count);
    }
}

static void note_open_calls(struct lens *lens, const struct query *query, size_t next_leaf) {
    for (size_t depth = 1; depth < query->frames.count; depth++)
        if (query->frames.items[depth].is_shown)
            bits_add(&lens->open, lens->leaves.items[next_leaf].first_open + depth - 1);
}

bool tree_scan_calls(struct tree *tree, struct lens *lens, struct query *query, uint32_t lane,
                     const struct sieve *sieve) {
    struct query *plain = query_open(query->index->whole, query->cancel);
    const struct tree *whole = index_tree(plain->index, lane);
    judge_calls(lens, plain, lane, sieve);
    /* From here on each leaf is decoded once, so it does not matter that the lens changes it. */

    struct tree_writer writer = {.tree = tree, .classifier = group_classifier(plain->index, lane)};
    struct open_calls open = {0};
    size_t leaves = tree_leaf_count(whole);
    bool fits = true;
    *tree = (struct tree){.events = whole->events};
    for (size_t index = 0; index < leaves && fits && !cancelled(query->cancel); index++) {
        struct leaf leaf = whole->leaves.items[index];
        query_replay(plain, lane, index);
        fits = lens_apply(lens, plain);
        sum_leaf(plain, &open, &leaf, whole->leaves.items[index + 1].start, tree);
        tree_writer_add_leaf(&writer, &leaf, plain->tally.totals.items, plain->tally.totals.count);
        tree_writer_add_totals(&writer, plain->tally.totals.items, plain->tally.totals.count);
        if (index + 1 < leaves)
            note_open_calls(lens, plain, index + 1);
        else
            tree_writer_finish(&writer, tree_range(whole).end,
                               replay_path_before(&plain->replay, plain->replay.count - 1));
    }
    query_close(plain);
    tree_writer_free(&writer);
    array_free(&open.stack);
    return fits;
}
