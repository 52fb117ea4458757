#include "index/tree_writer.h"

/* A node keeps its totals if they are no more than this, plus one per leaf. That holds them to
 * about 0.6 bytes per event on the lowest level, and 0.15 on each above, whatever the program. */
enum { FREE_TOTALS = 64 };

static void summarise(struct summary *summary, const struct total *totals, size_t count) {
    ticks top_times[SUMMARY_PATHS] = {0};
    ticks whole = 0;
    ticks busy = 0;
    for (const struct total *total = totals; total < totals + count; total++) {
        whole += total->time;
        if (total->path == PATH_ROOT)
            continue;
        busy += total->time;
        if (total->time <= top_times[SUMMARY_PATHS - 1])
            continue;
        size_t place = SUMMARY_PATHS - 1;
        for (; place > 0 && total->time > top_times[place - 1]; place--) {
            top_times[place] = top_times[place - 1];
            summary->paths[place] = summary->paths[place - 1];
        }
        top_times[place] = total->time;
        summary->paths[place] = total->path;
    }
    /* Rounding up keeps a brief call in a long idle stretch from vanishing. */
    double scale = whole ? (WHOLE_SHARE - 1) / (double)whole : 0;
    for (size_t i = 0; i < SUMMARY_PATHS; i++)
        summary->shares[i] = top_times[i] ? (uint16_t)((double)top_times[i] * scale + 1) : 0;
    summary->busy = busy ? (uint16_t)((double)busy * scale + 1) : 0;
}

static void add_child(struct open_node *parent, const struct summary *summary,
                      const struct total *totals, size_t count) {
    for (size_t i = 0; i < count; i++)
        tally_add(&parent->tally, &totals[i]);
    parent->regions |= summary->regions;
    parent->floor = parent->children ? SMALLER(parent->floor, summary->floor) : summary->floor;
    parent->children++;
}

static void close_node(struct tree_writer *writer, uint32_t level, bool is_root) {
    struct tree *tree = writer->tree;
    struct open_node *open = &writer->open[level - 1];
    const struct total *totals = open->tally.totals.items;
    size_t count = open->tally.totals.count;
    struct node node = {.summary = {.regions = open->regions, .floor = open->floor},
                        .first_total = tree->totals.count};
    summarise(&node.summary, totals, count);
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
    tally_clear(&open->tally);
    open->regions = 0;
    open->children = 0;
}

void tree_writer_add(struct tree_writer *writer, struct leaf leaf, const struct total *totals,
                     size_t count) {
    struct tree *tree = writer->tree;
    for (uint32_t level = 1; level < TREE_MAX_HEIGHT && writer->open[level - 1].children == FAN_OUT;
         level++)
        close_node(writer, level, false);
    for (size_t i = 0; i < count; i++) {
        const struct path *path = paths_get(writer->paths, totals[i].path);
        leaf.summary.regions |= path->regions;
        tree->deepest = LARGER(tree->deepest, path->depth);
    }
    summarise(&leaf.summary, totals, count);
    array_push(&tree->leaves, leaf);
    add_child(&writer->open[0], &leaf.summary, totals, count);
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
        tally_free(&writer->open[level].tally);
}
