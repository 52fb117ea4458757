#include "index/tree/tree_writer.h"

/* A node keeps its totals if they are no more than this, plus one per leaf. That holds them to
 * about 0.6 bytes per event on the lowest level, and 0.15 on each above, whatever the program. */
enum { FREE_TOTALS = 64 };

static void add_child(struct open_node *parent, const struct summary *summary,
                      const struct total *totals, size_t count) {
    for (size_t i = 0; i < count; i++)
        path_totals_add(&parent->totals, &totals[i]);
    parent->regions |= summary->regions;
    parent->kinds |= summary->kinds;
    parent->min_depth =
        parent->children ? SMALLER(parent->min_depth, summary->min_depth) : summary->min_depth;
    parent->children++;
}

static void close_node(struct tree_writer *writer, uint32_t level, bool is_root) {
    struct tree *tree = writer->tree;
    struct open_node *open = &writer->open[level - 1];
    const struct total *totals = open->totals.totals.items;
    size_t count = open->totals.totals.count;
    struct node node = {
        .summary = {.regions = open->regions, .min_depth = open->min_depth, .kinds = open->kinds},
        .first_total = tree->totals.count};
    node.summary.mix = mix_of_totals(&writer->classifier, totals, count);
    for (size_t i = 0; i < count; i++)
        node.longest = LARGER(node.longest, totals[i].longest);

    size_t leaves = (size_t)open->children << (level - 1) * FAN_OUT_BITS;
    if (count <= FREE_TOTALS + leaves) {
        node.total_count = (uint32_t)count;
        for (size_t i = 0; i < count; i++)
            array_push(&tree->totals, totals[i]);
    }
    array_push(&tree->levels[level - 1], node);
    if (!is_root)
        add_child(&writer->open[level], &node.summary, totals, count);
    path_totals_clear(&open->totals);
    open->regions = 0;
    open->kinds = 0;
    open->children = 0;
}

void tree_writer_add_leaf(struct tree_writer *writer, struct leaf *leaf, const struct total *totals,
                          size_t count) {
    struct tree *tree = writer->tree;
    for (uint32_t level = 1; level < TREE_MAX_HEIGHT && writer->open[level - 1].children == FAN_OUT;
         level++)
        close_node(writer, level, false);
    leaf->summary.mix = mix_of_totals(&writer->classifier, totals, count);
    array_push(&tree->leaves, *leaf);
    add_child(&writer->open[0], &leaf->summary, NULL, 0);
}

void tree_writer_add_totals(struct tree_writer *writer, const struct total *totals, size_t count) {
    for (size_t i = 0; i < count; i++)
        path_totals_add(&writer->open[0].totals, &totals[i]);
}

void tree_writer_finish(struct tree_writer *writer, ticks last_time, uint32_t open_path) {
    struct tree *tree = writer->tree;
    size_t leaves = tree->leaves.count;
    tree->height = 1;
    while (leaves > (size_t)1 << tree->height * FAN_OUT_BITS)
        tree->height++;
    for (uint32_t level = 1; level <= tree->height; level++) {
        close_node(writer, level, level == tree->height);
        array_trim(&tree->levels[level - 1]);
    }
    array_push(&tree->leaves, (struct leaf){.start = last_time, .path = open_path});
    array_trim(&tree->leaves);
    array_trim(&tree->totals);
}

void tree_writer_free(struct tree_writer *writer) {
    for (size_t level = 0; level < TREE_MAX_HEIGHT; level++)
        path_totals_free(&writer->open[level].totals);
}
