/* Who calls whom: the call tree, summed per pair of regions. */
#include "analysis/owner.h"
#include "analysis/profile/call_tree.h"
#include "analysis/profile/path_figures.h"
#include "base/keyed.h"

#include <stdlib.h>

struct edge {
    struct call_node heaviest; /* The heaviest of the edge's call paths. */
    uint128 time;
    uint64_t calls;
    size_t arrival;
    bool leaves_subject;
};

typedef KEYED(struct edge) edge_list;

static uint64_t pair_of(const struct paths *paths, uint32_t id) {
    const struct path *path = paths_get(paths, id);
    return map_pair(paths_get(paths, path->parent)->region, path->region);
}

/* In a recursion, the outermost call of a pair has the time of all. */
static bool is_counted_further_out(const struct paths *paths, uint32_t path) {
    if (!paths_get(paths, path)->recursive)
        return false;
    for (uint32_t outer = paths_get(paths, path)->parent; outer != PATH_ROOT;
         outer = paths_get(paths, outer)->parent)
        if (pair_of(paths, outer) == pair_of(paths, path))
            return true;
    return false;
}

/* The pairs that have a region of the subject. */
static edge_list sum_edges(const struct paths *paths, const struct call_tree *tree,
                           const bool *subject) {
    edge_list edges = {0};
    array_each(node, &tree->nodes) {
        const struct path *path = paths_get(paths, node->path);
        bool leaves_subject = !subject[path->region];
        if (node > tree->nodes.items && node[-1].owner != node->owner)
            map_free(&edges.places);
        if (leaves_subject &&
            (path->depth == 1 || !subject[paths_get(paths, path->parent)->region]))
            continue;
        struct edge *edge = keyed_at(&edges, pair_of(paths, node->path),
                                     (struct edge){*node, 0, 0, edges.count, leaves_subject});
        edge->calls += node->calls;
        edge->time += is_counted_further_out(paths, node->path) ? 0 : node->inclusive;
        if (node->inclusive > edge->heaviest.inclusive)
            edge->heaviest = *node;
    }
    return edges;
}

static int compare_edges(const void *left, const void *right) {
    const struct edge *a = left;
    const struct edge *b = right;
    if (a->heaviest.owner != b->heaviest.owner)
        return COMPARE(a->heaviest.owner, b->heaviest.owner);
    if (a->leaves_subject != b->leaves_subject)
        return COMPARE(a->leaves_subject, b->leaves_subject);
    return a->time != b->time ? COMPARE(b->time, a->time) : COMPARE(a->arrival, b->arrival);
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add_region(schema, "caller", request);
    schema_add_region(schema, "callee", request);
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "inclusive_s", CELL_LENGTH);
    schema_add(schema, "share", CELL_RATIO);
    schema->measure = "inclusive_s";
    schema->if_empty = "No such calls in this selection.";
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    bool *subject = request_regions(request);
    struct call_tree tree = call_tree_build(request);
    edge_list edges = sum_edges(trace->index->paths, &tree, subject);
    array_sort(&edges, compare_edges);
    array_each(edge, &edges) {
        uint32_t path = edge->heaviest.path;
        uint32_t caller = paths_get(trace->index->paths, path)->parent;
        owner_start_row(out, edge->heaviest.owner,
                        (struct target){.kind = TARGET_PATH, .subject = path});
        row_text(out, caller == PATH_ROOT ? NULL : region_of_path(trace, caller)->name);
        row_text(out, region_of_path(trace, path)->name);
        row_number(out, edge->calls);
        row_number(out, edge->time);
        row_real(out, (double)edge->time / (double)LARGER(tree.time, 1));
        row_end(out);
    }
    keyed_free(&edges);
    array_free(&tree.nodes);
    free(subject);
}

const struct report callers_report = {
    .name = "callers",
    .summary = "Who calls a region, and whom it calls",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_BY_OWNER,
    .takes_subject = true,
    .check = check_region_subject,
};
