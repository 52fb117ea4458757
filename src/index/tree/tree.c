#include "index/tree/tree.h"

#include "base/search.h"

struct tour {
    const struct tree *tree;
    size_t first;
    size_t end;
    enum direction direction;
    visitor *visit;
    void *context;
};

size_t tree_leaves_before(const struct tree *tree, ticks time) {
    return count_while(i, tree_leaf_count(tree), tree->leaves.items[i].start < time);
}

void tree_free(struct tree *tree) {
    array_free(&tree->leaves);
    array_free(&tree->totals);
    for (size_t level = 0; level < TREE_MAX_HEIGHT; level++)
        array_free(&tree->levels[level]);
    *tree = (struct tree){0};
}

struct tree_node tree_node_at(const struct tree *tree, uint32_t level, size_t index) {
    const struct leaf *leaves = tree->leaves.items;
    size_t first = index << level * FAN_OUT_BITS;
    size_t end = SMALLER((index + 1) << level * FAN_OUT_BITS, tree_leaf_count(tree));
    struct tree_node node = {
        .is_leaf = level == 0,
        .first_leaf = first,
        .leaf_count = end - first,
        .range = {leaves[first].start, leaves[end].start},
        .summary = &leaves[first].summary,
        .longest = UINT64_MAX,
    };
    if (level > 0) {
        const struct node *stored = &tree->levels[level - 1].items[index];
        node.summary = &stored->summary;
        node.longest = stored->longest;
        node.totals = tree->totals.items + stored->first_total;
        node.total_count = stored->total_count;
    }
    return node;
}

bool node_is_steady(const struct tree *tree, const struct tree_node *node) {
    const struct leaf *leaves = tree->leaves.items + node->first_leaf;
    if (node->leaf_count > FAN_OUT || node->total_count == 0)
        return false;
    for (size_t i = 0; i < node->leaf_count; i++)
        if (leaves[i].summary.regions != node->summary->regions || !leaves[i].summary.mix.classes)
            return false;
    return true;
}

/* Visits the children of a node of `level` + 1. Returns false once the visitor has stopped. */
static bool visit_children(const struct tour *tour, uint32_t level, size_t parent) {
    size_t first = LARGER(parent * FAN_OUT, tour->first >> level * FAN_OUT_BITS);
    size_t last = SMALLER(parent * FAN_OUT + FAN_OUT - 1, (tour->end - 1) >> level * FAN_OUT_BITS);
    for (size_t i = 0; i <= last - first; i++) {
        size_t index = tour->direction == FORWARD ? first + i : last - i;
        struct tree_node node = tree_node_at(tour->tree, level, index);
        enum visit next = tour->visit(tour->context, &node);
        if (next == VISIT_STOP)
            return false;
        if (next == VISIT_DESCEND && level > 0 && !visit_children(tour, level - 1, index))
            return false;
    }
    return true;
}

void tree_visit(const struct tree *tree, size_t first, size_t end, enum direction direction,
                visitor *visit, void *context) {
    struct tour tour = {tree,      first, SMALLER(end, tree_leaf_count(tree)),
                        direction, visit, context};
    if (tour.first < tour.end)
        visit_children(&tour, tree->height, 0);
}

void tree_visit_window(const struct tree *tree, struct range window, visitor *visit,
                       void *context) {
    if (tree->events == 0 || window.begin > tree_range(tree).end)
        return;
    size_t before = tree_leaves_before(tree, window.begin);
    tree_visit(tree, before ? before - 1 : 0, tree_leaves_before(tree, window.end), FORWARD, visit,
               context);
}
