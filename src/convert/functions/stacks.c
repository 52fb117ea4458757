#include "convert/functions/stacks.h"

#include <string.h>

uint32_t stack_push(struct stack_tree *tree, uint32_t stack, struct frame frame) {
    struct stack_node node = {frame, stack, stack_depth(tree, stack) + 1};
    for (uint64_t key = hash_bytes(&node, sizeof node, 0);; key++) {
        uint64_t known = map_get(&tree->node_by_hash, key);
        if (known >= tree->nodes.count) {
            map_put(&tree->node_by_hash, key, tree->nodes.count);
            array_push(&tree->nodes, node);
            return (uint32_t)tree->nodes.count - 1;
        }
        if (memcmp(&tree->nodes.items[known], &node, sizeof node) == 0)
            return (uint32_t)known;
    }
}

uint32_t stack_cut(const struct stack_tree *tree, uint32_t stack, uint32_t depth) {
    while (stack_depth(tree, stack) > depth)
        stack = tree->nodes.items[stack].parent;
    return stack;
}

uint32_t stack_shared_depth(const struct stack_tree *tree, uint32_t a, uint32_t b) {
    uint32_t shared = SMALLER(stack_depth(tree, a), stack_depth(tree, b));
    a = stack_cut(tree, a, shared);
    b = stack_cut(tree, b, shared);
    while (a != b) {
        const struct stack_node *left = &tree->nodes.items[a];
        const struct stack_node *right = &tree->nodes.items[b];
        if (left->frame.region != right->frame.region)
            shared = left->depth - 1;
        a = left->parent;
        b = right->parent;
    }
    return shared;
}

void stack_tree_free(struct stack_tree *tree) {
    array_free(&tree->nodes);
    map_free(&tree->node_by_hash);
}
