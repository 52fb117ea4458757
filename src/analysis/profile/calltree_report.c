#include "analysis/owner.h"
#include "analysis/profile/call_tree.h"
#include "analysis/profile/path_figures.h"
#include "report/lanes.h"

/* People see indented names while the rows are a tree, and whole paths once they are sorted. */
static bool stays_a_tree(const struct report_request *request) {
    return !is_given(request->order);
}

static void describe(const struct report_request *request, struct table_schema *schema) {
    owner_describe(request, schema);
    schema_add_mentions(schema, "path", CELL_PATH, request)->for_scripts = stays_a_tree(request);
    schema_add_region(schema, "region", request)->for_scripts = !stays_a_tree(request);
    schema_add(schema, "depth", CELL_ID)->for_scripts = true;
    schema_add(schema, "calls", CELL_COUNT);
    schema_add(schema, "inclusive_s", CELL_LENGTH);
    schema_add(schema, "exclusive_s", CELL_LENGTH);
    schema_add(schema, "share", CELL_RATIO);
    schema->measure = "inclusive_s";
    schema->if_empty = "No calls in this selection.";
}

/* The calls of a worker's prefix are on another thread. */
static void aim_at_whole_rank(const struct definitions *definitions, struct target *target) {
    const struct rank *process = process_of(definitions, target->first_lane);
    target->first_lane = process->first_lane;
    target->lane_count = process->lane_count;
}

static void run(const struct report_request *request, struct row_writer *out) {
    const struct trace *trace = request->trace;
    struct call_tree tree = call_tree_build(request);
    if (request->top > 0 && stays_a_tree(request))
        out->count = call_tree_prune(&tree, request->top);
    buffer path = {0};
    array_each(node, &tree.nodes) {
        if (!row_offer(out))
            continue;
        uint32_t depth = paths_get(trace->index->paths, node->path)->depth;
        owner_start_row(out, node->owner,
                        (struct target){.kind = TARGET_PATH, .subject = node->path});
        if (node->calls == 0 && request->group_by == GROUP_BY_LANE)
            aim_at_whole_rank(trace->definitions, &out->row.target);
        path_text(trace, node->path, &path);
        row_text(out, buffer_text(&path));
        row_text(out, region_of_path(trace, node->path)->name)->number = depth - 1;
        row_number(out, depth);
        row_number(out, node->calls);
        row_number(out, node->inclusive);
        row_number(out, node->exclusive);
        row_real(out, (double)node->inclusive / (double)LARGER(tree.time, 1));
        row_end(out);
    }
    array_free(&path);
    array_free(&tree.nodes);
}

const struct report calltree_report = {
    .name = "calltree",
    .summary = "Calls and time per call path",
    .describe = describe,
    .run = run,
    .groupings = GROUPINGS_BY_OWNER,
};
