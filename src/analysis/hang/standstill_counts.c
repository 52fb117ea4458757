#include "analysis/hang/standstill_counts.h"

#include "otf2/events/fields.h"

enum { COMMUNICATORS_COUNTED = 64 };

static uint64_t count_from_last_mark(struct query *query, uint32_t lane,
                                     const struct collective_mark *mark) {
    const struct tree *tree = index_tree(query->index, lane);
    size_t end = SMALLER(mark->leaf + LEAVES_PER_COLLECTIVE_MARK, tree_leaf_count(tree));
    uint64_t count = mark->before;
    for (size_t leaf = mark->leaf; leaf < end; leaf++) {
        if (!(tree->leaves.items[leaf].summary.kinds & kind_bit(EVENT_COLLECTIVE_END)))
            continue;
        const struct batch *batch = &query_decode(query, lane, leaf)->batch;
        for (const struct event *event = batch->events; event < batch->events + batch->count;
             event++) {
            uint32_t communicator = NONE;
            count += event->kind == EVENT_COLLECTIVE_END &&
                     read_collective_communicator(batch, event, &communicator) &&
                     communicator == mark->communicator;
        }
    }
    return count;
}

static int compare_latest_first(const void *left, const void *right) {
    const struct collective_mark *a = left;
    const struct collective_mark *b = right;
    return a->leaf != b->leaf ? COMPARE(b->leaf, a->leaf)
                              : COMPARE(a->communicator, b->communicator);
}

static void count_lane(struct query *query, uint32_t lane, struct map *counts) {
    const struct lane_index *own = index_lane(query->index, lane);
    if (!own)
        return;
    ARRAY(struct collective_mark) last_marks = {0};
    array_each(mark, &own->collectives)
        if (mark == array_last(&own->collectives) || mark[1].communicator != mark->communicator)
            array_push(&last_marks, *mark);
    array_sort(&last_marks, compare_latest_first);
    for (size_t i = 0; i < last_marks.count && !cancelled(query->cancel); i++) {
        const struct collective_mark *mark = &last_marks.items[i];
        uint64_t before = map_get(counts, mark->communicator);
        uint64_t count = COUNT_UNKNOWN;
        if (i < COMMUNICATORS_COUNTED && before != COUNT_UNKNOWN)
            count = count_from_last_mark(query, lane, mark) + (before == MAP_ABSENT ? 0 : before);
        map_put(counts, mark->communicator, count);
    }
    array_free(&last_marks);
}

struct map count_completed_collectives(struct query *query, uint32_t rank) {
    const struct rank *process = &query->index->definitions->ranks.items[rank];
    struct map counts = {0};
    for (uint32_t i = 0; i < process->lane_count; i++)
        count_lane(query, process->first_lane + i, &counts);
    return counts;
}
