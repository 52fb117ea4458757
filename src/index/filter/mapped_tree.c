/* A filtered tree from a map of call paths. Declared in filtered_trees.h. */
#include "index/filter/filtered_trees.h"

#include <string.h>

struct mapping {
    struct tree *tree;
    const struct tree *whole;
    const struct paths *paths;
    struct classifier classifier;
    const uint32_t *shown_paths;
    struct path_totals *totals;
};

/* What the totals of the nearest node that has any say about the parts below it. */
struct known {
    struct class_split split;
    bool is_steady;
    bool is_one_stack;
};

static void map_summary(const struct mapping *mapping, const struct known *known, size_t first_leaf,
                        struct summary *summary) {
    uint32_t kept = paths_ancestor(mapping->paths, mapping->whole->leaves.items[first_leaf].path,
                                   summary->min_depth);
    summary->min_depth = paths_get(mapping->paths, mapping->shown_paths[kept])->depth;
    bool is_known = known->is_steady || split_is_exact(&known->split, summary->mix);
    summary->mix = is_known ? split_mix(&known->split, summary->mix)
                            : (struct mix){.is_one_stack = summary->mix.is_one_stack};
    summary->mix.is_one_stack |= known->is_one_stack;
}

/* Regions share the bits of masks, so a steady node may still hold a call that most leaves lack. */
static bool has_no_rare_call(const struct mapping *mapping, const struct tree_node *part) {
    for (const struct total *total = part->totals; total < part->totals + part->total_count;
         total++)
        if (total->calls > 0 && total->calls < FAN_OUT / 2 && total->time > 0 &&
            mapping->shown_paths[total->path] != PATH_ROOT)
            return false;
    return true;
}

static void learn(const struct mapping *mapping, const struct tree_node *part,
                  struct known *known) {
    memset(known->split.targets, 0, sizeof known->split.targets);
    for (const struct total *total = part->totals; total < part->totals + part->total_count;
         total++)
        split_add(&known->split, class_of_path(&mapping->classifier, total->path),
                  class_of_path(&mapping->classifier, mapping->shown_paths[total->path]),
                  total->time);
    known->is_steady = node_is_steady(mapping->whole, part) && has_no_rare_call(mapping, part);
}

static void map_totals(const struct mapping *mapping, struct node *node) {
    struct tree *tree = mapping->tree;
    const struct total *totals = mapping->whole->totals.items + node->first_total;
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
                     const struct known *known) {
    struct tree *tree = mapping->tree;
    struct node node = mapping->whole->levels[level - 1].items[index];
    map_summary(mapping, known, index << level * FAN_OUT_BITS, &node.summary);
    struct known own;
    if (node.total_count > 0) {
        struct tree_node part = tree_node_at(mapping->whole, level, index);
        learn(mapping, &part, &own);
        map_totals(mapping, &node);
        own.is_one_stack = node.summary.mix.is_one_stack;
        known = &own;
    } else {
        node.first_total = 0;
        if (level == 1)
            tree->deepest = mapping->whole->deepest;
    }
    array_push(&tree->levels[level - 1], node);

    size_t children = level > 1 ? mapping->whole->levels[level - 2].count : tree_leaf_count(tree);
    for (size_t child = index * FAN_OUT; child < SMALLER((index + 1) * FAN_OUT, children);
         child++) {
        if (level > 1)
            map_node(mapping, level - 1, child, known);
        else
            map_summary(mapping, known, child, &tree->leaves.items[child].summary);
    }
}

void tree_map_paths(struct tree *tree, struct query *query, uint32_t lane,
                    const uint32_t *shown_paths) {
    const struct tree *whole = index_tree(query->index->unfiltered, lane);
    struct mapping mapping = {
        tree,        whole,         query->index->paths, group_classifier(query->index, lane),
        shown_paths, &query->totals};
    *tree = (struct tree){.height = whole->height, .events = whole->events};
    array_reserve(&tree->leaves, whole->leaves.count);
    array_each(leaf, &whole->leaves) {
        array_push(&tree->leaves, *leaf);
        array_last(&tree->leaves)->path = shown_paths[leaf->path];
    }
    map_node(&mapping, whole->height, 0, &(struct known){0});
    array_trim(&tree->totals);
}
