/* Stacks as a tree: each is its innermost frame's node, and NONE is the empty one. */
#ifndef TVIEW_CONVERT_FUNCTIONS_STACKS_H
#define TVIEW_CONVERT_FUNCTIONS_STACKS_H

#include "convert/functions/code.h"

struct stack_node {
    struct frame frame;
    uint32_t parent;
    uint32_t depth;
};

/* A zeroed one is empty. Parents come before their children. */
struct stack_tree {
    ARRAY(struct stack_node) nodes;
    struct map node_by_hash;
};

static inline uint32_t stack_depth(const struct stack_tree *tree, uint32_t stack) {
    return stack == NONE ? 0 : tree->nodes.items[stack].depth;
}

uint32_t stack_push(struct stack_tree *tree, uint32_t stack, struct frame frame);
/* Its outermost frames, at most so many. */
uint32_t stack_cut(const struct stack_tree *tree, uint32_t stack, uint32_t depth);
/* How many outer frames have the same regions, whatever their lines. */
uint32_t stack_shared_depth(const struct stack_tree *tree, uint32_t a, uint32_t b);
void stack_tree_free(struct stack_tree *tree);

#endif
