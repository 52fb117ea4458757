#include "analysis/iterations/recurrences.h"

#include "index/tasks/tasks.h"
#include "otf2/write/brackets.h"

struct scan {
    struct query *query;
    uint32_t lane;
    const struct map *by_path;
    struct recurrence *recurrences;
    region_mask regions;
    uint32_t deepest;
    ticks previous_event;
    uint32_t caller; /* Of the latest recorded call in a sampled lane, */
    uint64_t turn;   /* and how often that has changed. */
};

/* The frames of `path` beyond the outermost `kept` have begun, or ended. */
static void note_frames(struct scan *scan, uint32_t path, const struct step *step, bool begin) {
    const struct paths *paths = scan->query->index->paths;
    for (; paths_get(paths, path)->depth > step->kept; path = paths_get(paths, path)->parent) {
        uint32_t place = map_index(scan->by_path, path);
        if (place == NONE)
            continue;
        struct recurrence *recurrence = &scan->recurrences[place];
        recurrence->last_end = step->time;
        if (!begin)
            continue;
        if (recurrence->starts.count == 0)
            recurrence->first_path = path;
        array_push(&recurrence->starts, step->time);
        array_push(&recurrence->pauses, step->time - scan->previous_event);
        if (recurrence->last_turn != scan->turn)
            array_push(&recurrence->returns, step->time);
        recurrence->last_turn = scan->turn;
    }
}

static void note_caller(struct scan *scan, uint32_t path) {
    const struct index *index = scan->query->index;
    const struct path *call = paths_get(index->paths, path);
    while (call->depth > 0 && index->definitions->regions.items[call->region].is_sampled)
        call = paths_get(index->paths, call->parent);
    scan->turn += call->parent != scan->caller;
    scan->caller = call->parent;
}

static enum visit scan_part(void *context, const struct tree_node *node) {
    struct scan *scan = context;
    if (cancelled(scan->query->cancel))
        return VISIT_STOP;
    if (!(node->summary->regions & scan->regions)) {
        scan->previous_event = node->range.begin;
        return VISIT_NEXT;
    }
    if (!node->is_leaf)
        return VISIT_DESCEND;
    const struct decoded_leaf *decoded = query_decode(scan->query, scan->lane, node->first_leaf);
    for (size_t i = 0; i < decoded->count; i++) {
        const struct step *step = &decoded->steps[i];
        const struct event *event = &decoded->batch.events[i];
        bool has_context = i < decoded->batch.count && event->kind == EVENT_CONTEXT_ENTER;
        bool is_sample = has_context && event_is_sample(&decoded->batch, event);
        if (has_context && !is_sample)
            note_caller(scan, step->path);
        if (step->kept < scan->deepest) {
            note_frames(scan, decoded_leaf_path_before(decoded, i), step, false);
            if (step->entered > 0 && !step_resumes(decoded, i))
                note_frames(scan, step->path, step, true);
        }
        if (!is_sample)
            scan->previous_event = step->time;
    }
    return VISIT_NEXT;
}

void recurrences_scan(struct query *query, uint32_t lane, const index_array *paths,
                      const struct map *by_path, struct recurrence *recurrences) {
    const struct tree *tree = index_tree(query->index, lane);
    struct scan scan = {.query = query,
                        .lane = lane,
                        .by_path = by_path,
                        .recurrences = recurrences,
                        .previous_event = tree_range(tree).begin};
    array_each(id, paths) {
        const struct path *path = paths_get(query->index->paths, *id);
        scan.regions |= region_bit(path->region);
        scan.deepest = LARGER(scan.deepest, path->depth);
    }
    tree_visit_window(tree, ALL_TIME, scan_part, &scan);
}

void recurrence_free(struct recurrence *recurrence) {
    array_free(&recurrence->starts);
    array_free(&recurrence->pauses);
    array_free(&recurrence->returns);
}
