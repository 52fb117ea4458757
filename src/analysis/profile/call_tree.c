#include "analysis/profile/call_tree.h"

#include "analysis/owner.h"
#include "analysis/profile/path_figures.h"
#include "base/keyed.h"

#include <stdlib.h>
#include <string.h>

struct growing {
    const struct report_request *request;
    KEYED(struct call_node) nodes;
    uint128 time;
};

static void add_lane(void *context, uint32_t lane, const struct path_figures *paths, size_t count) {
    struct growing *growing = context;
    uint32_t owner = owner_of_lane(growing->request, lane);
    for (const struct path_figures *more = paths; more < paths + count; more++) {
        struct call_node *node = keyed_at(&growing->nodes, map_pair(owner, more->path),
                                          (struct call_node){.owner = owner, .path = more->path});
        node->calls += more->calls;
        node->inclusive += more->inclusive;
        node->exclusive += more->exclusive;
        growing->time += more->exclusive;
    }
}

static uint64_t family_of(const struct growing *growing, const struct call_node *node) {
    return map_pair(node->owner,
                    paths_get(growing->request->trace->index->paths, node->path)->parent);
}

static int compare_by_family(const void *left, const void *right, void *context) {
    const struct growing *growing = context;
    const struct call_node *a = left;
    const struct call_node *b = right;
    if (family_of(growing, a) != family_of(growing, b))
        return COMPARE(family_of(growing, a), family_of(growing, b));
    if (a->inclusive != b->inclusive)
        return COMPARE(b->inclusive, a->inclusive);
    return strcmp(region_of_path(growing->request->trace, a->path)->name,
                  region_of_path(growing->request->trace, b->path)->name);
}

/* Adds a node and all below it. A stack can be too deep for recursion. */
static void add_subtree(const struct growing *growing, const struct map *last_of_family,
                        uint32_t root, struct call_tree *result) {
    const struct call_node *nodes = growing->nodes.items;
    index_array waiting = {0};
    array_push(&waiting, root);
    while (waiting.count > 0) {
        const struct call_node *node = &nodes[waiting.items[--waiting.count]];
        uint64_t family = map_pair(node->owner, node->path);
        array_push(&result->nodes, *node);
        for (uint32_t callee = map_index(last_of_family, family);
             callee != NONE && family_of(growing, &nodes[callee]) == family; callee--)
            array_push(&waiting, callee);
    }
    array_free(&waiting);
}

struct call_tree call_tree_build(const struct report_request *request) {
    struct growing growing = {.request = request};
    for_each_lane_continued(request, add_lane, &growing);
    struct call_node *nodes = growing.nodes.items;
    size_t count = growing.nodes.count;
    if (count > 0)
        qsort_r(nodes, count, sizeof *nodes, compare_by_family, &growing);

    struct map last_of_family = {0};
    for (size_t i = 0; i < count; i++)
        map_put(&last_of_family, family_of(&growing, &nodes[i]), i);
    struct call_tree result = {.time = growing.time};
    for (uint32_t i = 0; i < count; i++)
        if (family_of(&growing, &nodes[i]) == map_pair(nodes[i].owner, PATH_ROOT))
            add_subtree(&growing, &last_of_family, i, &result);
    map_free(&last_of_family);
    keyed_free(&growing.nodes);
    return result;
}

static int compare_most_first(const void *a, const void *b) {
    return COMPARE(*(const uint128 *)b, *(const uint128 *)a);
}

size_t call_tree_prune(struct call_tree *tree, size_t count) {
    if (count >= tree->nodes.count)
        return 0;
    uint128 *times = memory_new(tree->nodes.count, sizeof *times);
    for (size_t i = 0; i < tree->nodes.count; i++)
        times[i] = tree->nodes.items[i].inclusive;
    qsort(times, tree->nodes.count, sizeof *times, compare_most_first);
    uint128 least = times[count - 1];
    size_t ties = 0;
    for (size_t i = 0; i < count; i++)
        ties += times[i] == least;
    free(times);

    size_t kept = 0;
    array_each(node, &tree->nodes) {
        if (node->inclusive < least || (node->inclusive == least && ties == 0))
            continue;
        ties -= node->inclusive == least;
        tree->nodes.items[kept++] = *node;
    }
    size_t dropped = tree->nodes.count - kept;
    tree->nodes.count = kept;
    return dropped;
}
