/* A filtered tree from a map of call paths. Declared in filtered_trees.h. */
#include "index/filter/filtered_trees.h"

#include <string.h>

struct mapping {
    struct tree *tree;
    const struct tree *unfiltered;
    const struct paths *paths;
    struct classifier classifier;
    const uint32_t *shown_paths;
    struct path_totals *totals;
};

/* What the nearest ancestor with totals tells about the nodes and leaves below it. */
struct ancestor {
    struct class_split split;
    bool is_steady;
    bool is_one_stack;
};

static void map_summary(const struct mapping *mapping, const struct ancestor *ancestor,
                        size_t first_leaf, struct summary *summary) {
    uint32_t kept = paths_ancestor(
        mapping->paths, mapping->unfiltered->leaves.items[first_leaf].path, summary->min_depth);
    summary->min_depth = paths_get(mapping->paths, mapping->shown_paths[kept])->depth;
    bool is_known = ancestor->is_steady || split_is_exact(&ancestor->split, summary->mix);
    summary->mix = is_known ? split_mix(&ancestor->split, summary->mix)
                            : (struct mix){.is_one_stack = summary->mix.is_one_stack};
    summary->mix.is_one_stack |= ancestor->is_one_stack;
}

/* Regions share the bits of masks, so a steady node may still hold a call that most leaves lack. */
static bool has_no_rare_call(const struct mapping *mapping, const struct tree_node *node) {
    for (const struct total *total = node->totals; total < node->totals + node->total_count;
         total++)
        if (total->calls > 0 && total->calls < FAN_OUT / 2 && total->time > 0 &&
            mapping->shown_paths[total->path] != PATH_ROOT)
            return false;
    return true;
}

static void read_ancestor(const struct mapping *mapping, const struct tree_node *node,
                          struct ancestor *ancestor) {
    memset(ancestor->split.targets, 0, sizeof ancestor->split.targets);
    for (const struct total *total = node->totals; total < node->totals + node->total_count;
         total++)
        split_add(&ancestor->split, class_of_path(&mapping->classifier, total->path),
                  class_of_path(&mapping->classifier, mapping->shown_paths[total->path]),
                  total->time);
    ancestor->is_steady =
        node_is_steady(mapping->unfiltered, node) && has_no_rare_call(mapping, node);
}

static void map_totals(const struct mapping *mapping, struct node *node) {
    struct tree *tree = mapping->tree;
    const struct total *totals = mapping->unfiltered->totals.items + node->first_total;
    path_totals_clear(mapping->totals);
    for (const struct total *total = totals; total < totals + node->total_count; total++) {
        struct total shown = *total;
        shown.path = mapping->shown_paths[total->path];
        if (shown.path == mapping->shown_paths[paths_get(mapping->paths, total->path)->parent])
            shown.calls = shown.longest = 0;
        path_totals_add(mapping->totals, &shown);
    }
    node->first_total = tree->totals.count;
    node->total_count = (uint32_t)mapping->totals->totals.count;
    node->longest = 0;
    array_each(total, &mapping->totals->totals) {
        array_push(&tree->totals, *total);
        node->longest = LARGER(node->longest, total->longest);
        tree->deepest = LARGER(tree->deepest, paths_get(mapping->paths, total->path)->depth);
    }
    node->summary.mix =
        mix_of_totals(&mapping->classifier, mapping->totals->totals.items, node->total_count);
}

static void map_node(const struct mapping *mapping, uint32_t level, size_t index,
                     const struct ancestor *ancestor) {
    struct tree *tree = mapping->tree;
    struct node node = mapping->unfiltered->levels[level - 1].items[index];
    map_summary(mapping, ancestor, index << level * FAN_OUT_BITS, &node.summary);
    struct ancestor own;
    if (node.total_count > 0) {
        struct tree_node original = tree_node_at(mapping->unfiltered, level, index);
        read_ancestor(mapping, &original, &own);
        map_totals(mapping, &node);
        own.is_one_stack = node.summary.mix.is_one_stack;
        ancestor = &own;
    } else {
        node.first_total = 0;
        if (level == 1)
            tree->deepest = mapping->unfiltered->deepest;
    }
    array_push(&tree->levels[level - 1], node);

    size_t children =
        level > 1 ? mapping->unfiltered->levels[level - 2].count : tree_leaf_count(tree);
    for (size_t child = index * FAN_OUT; child < SMALLER((index + 1) * FAN_OUT, children);
         child++) {
        if (level > 1)
            map_node(mapping, level - 1, child, ancestor);
        else
            map_summary(mapping, ancestor, child, &tree->leaves.items[child].summary);
    }
}

void tree_map_paths(struct tree *tree, struct query *query, uint32_t lane,
                    const uint32_t *shown_paths) {
    const struct tree *unfiltered = index_tree(query->index->unfiltered, lane);
    struct mapping mapping = {
        tree,        unfiltered,    query->index->paths, group_classifier(query->index, lane),
        shown_paths, &query->totals};
    *tree = (struct tree){.height = unfiltered->height, .events = unfiltered->events};
    array_reserve(&tree->leaves, unfiltered->leaves.count);
    array_each(leaf, &unfiltered->leaves) {
        array_push(&tree->leaves, *leaf);
        array_last(&tree->leaves)->path = shown_paths[leaf->path];
    }
    map_node(&mapping, unfiltered->height, 0, &(struct ancestor){0});
    array_trim(&tree->totals);
}
