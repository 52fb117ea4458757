/* Marks the columns that hold a search hit. Declared in columns.h. */
#include "index/query/columns.h"

struct marking {
    struct query *query;
    uint32_t lane;
    uint32_t depth;
    const struct bins *bins;
    const struct region_set *regions;
    bool *hits;
};

static bool is_hit(const struct marking *marking, uint32_t path) {
    const struct paths *paths = marking->query->index->paths;
    if (marking->depth == INNERMOST)
        return path != PATH_ROOT && marking->regions->holds[paths_get(paths, path)->region];
    const struct path *frame = paths_get(paths, paths_ancestor(paths, path, marking->depth));
    return frame->depth == marking->depth && marking->regions->holds[frame->region];
}

/* A sampled stack can begin several calls in one step. */
static bool begins_hit(const struct marking *marking, const struct step *step) {
    const struct paths *paths = marking->query->index->paths;
    const struct path *frame = paths_get(paths, step->path);
    for (uint32_t i = 0; i < step->entered; i++, frame = paths_get(paths, frame->parent))
        if (marking->regions->holds[frame->region] &&
            (marking->depth == INNERMOST || marking->depth == frame->depth))
            return true;
    return false;
}

static void mark_leaf(const struct marking *marking, const struct tree_node *leaf) {
    const struct decoded_leaf *decoded =
        query_decode(marking->query, marking->lane, leaf->first_leaf);
    const struct bins *bins = marking->bins;
    ticks marked_until = bins->window.begin;
    for (size_t i = 0; i < decoded->count && decoded->steps[i].time < bins->window.end; i++) {
        const struct step *step = &decoded->steps[i];
        ticks until = i + 1 < decoded->count ? step[1].time : leaf->range.end;
        /* An instant counts only for a call that begins in it. */
        if (until == step->time || !is_hit(marking, step->path)) {
            if (!begins_hit(marking, step))
                continue;
            until = step->time + 1;
        }
        if (until <= marked_until)
            continue;
        uint32_t last = bins_find(bins, until - 1);
        for (uint32_t column = bins_find(bins, step->time); column <= last; column++)
            marking->hits[column] = true;
        marked_until = bins_edge(bins, last + 1);
    }
}

static bool totals_hold_hit(const struct marking *marking, const struct tree_node *node) {
    for (size_t i = 0; i < node->total_count; i++)
        if (node->totals[i].time > 0 && is_hit(marking, node->totals[i].path))
            return true;
    return false;
}

static enum visit mark_part(void *context, const struct tree_node *node) {
    const struct marking *marking = context;
    const struct bins *bins = marking->bins;
    if (cancelled(marking->query->cancel))
        return VISIT_STOP;
    if (!part_may_show(marking->query->index->paths, node, marking->regions))
        return VISIT_NEXT;
    uint32_t first = bins_find(bins, node->range.begin);
    uint32_t last = bins_find(bins, node->range.end);
    if (last - first <= 1 && marking->hits[first] && marking->hits[last])
        return VISIT_NEXT;
    bool in_one_column = first == last && node->range.begin >= bins->window.begin &&
                         node->range.end < bins->window.end;
    if (in_one_column && totals_hold_hit(marking, node)) {
        marking->hits[first] = true;
        return VISIT_NEXT;
    }
    if (node->is_leaf)
        mark_leaf(marking, node);
    return VISIT_DESCEND;
}

void columns_mark_hits(struct query *query, uint32_t lane, uint32_t depth, const struct bins *bins,
                       const struct region_set *regions, bool *hits) {
    struct marking marking = {query, lane, depth, bins, regions, hits};
    tree_visit_window(index_tree(query->index, lane), bins->window, mark_part, &marking);
}
