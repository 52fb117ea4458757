/* The part of each class's time in which a lane waits for another. */
#include "render/timeline/parts.h"

#include "analysis/waits/diagnosis.h"
#include "render/charts/chart.h"

/* Finding the waits of so many events takes no longer than a frame or two. */
enum { MOST_EVENTS_FOR_AUTO = 2000000 };

bool timeline_shows_waits(const struct timeline *timeline, const struct view *view) {
    if (!trace_is_loaded(timeline->trace) || view->waits != SHOW_AUTO)
        return trace_is_loaded(timeline->trace) && view->waits == SHOW_ALWAYS;
    return view->critical_path || (view->chart.type && view->chart.type->report->finds_waits) ||
           trace_event_count(timeline->trace) <= MOST_EVENTS_FOR_AUTO;
}

void forget_sorted_waits(struct timeline *timeline) {
    for (size_t lane = 0; timeline->waits && lane < timeline->waits_lanes; lane++) {
        array_each(own, &timeline->waits[lane].parts) {
            if (own->spans.count > 0)
                overlay_free(&own->overlay);
            array_free(&own->spans);
        }
        array_free(&timeline->waits[lane].parts);
    }
    free(timeline->waits);
    timeline->waits = NULL;
}

/* The call that waits, as the index shows it. NONE if a filter hides it: its time is then its
 * caller's own. */
static uint32_t shown_path(struct query *query, uint32_t lane, const struct wait *wait) {
    const struct paths *paths = query->index->paths;
    if (!query->index->call_masks)
        return wait->path;
    position step = query_step_before(query, lane, wait->span.begin + 1);
    if (step == NO_POSITION)
        return NONE;
    const struct decoded_leaf *decoded = query_decode(query, lane, step / POSITIONS_PER_LEAF);
    return paths_find_region(paths, decoded->steps[step % POSITIONS_PER_LEAF].path,
                             paths_get(paths, wait->path)->region);
}

static struct class_waits *part_for(struct sorted_waits *sorted, unsigned class_id,
                                    uint32_t depth) {
    array_each(part, &sorted->parts)
        if (part->class_id == class_id && part->depth == depth)
            return part;
    array_push(&sorted->parts, (struct class_waits){.class_id = class_id, .depth = depth});
    return array_last(&sorted->parts);
}

const struct sorted_waits *waits_of_lane(struct timeline *timeline, struct query *query,
                                         uint32_t lane) {
    struct sorted_waits *sorted = &timeline->waits[lane];
    if (sorted->is_made)
        return sorted;
    const struct lane_waits *log = &diagnosis_of(timeline->trace)->log->lanes[lane];
    struct classifier classifier = classifier_of(
        &timeline->palette.classes, query->index->definitions, query->index->paths, lane);
    array_each(wait, &log->waits) {
        uint32_t shown = shown_path(query, lane, wait);
        if (shown == NONE)
            continue;
        const struct path *path = paths_get(classifier.paths, shown);
        struct class_waits *part =
            part_for(sorted, class_of_region(&classifier, path->region), path->depth);
        array_push(&part->spans, wait->span);
    }
    array_each(part, &sorted->parts) {
        bool has_all = part->spans.count == log->waits.count;
        if (has_all)
            array_free(&part->spans);
        part->overlay =
            has_all ? log->overlay
                    : overlay_over(part->spans.items, part->spans.count, sizeof(struct range));
    }
    sorted->is_made = true;
    return sorted;
}

void sample_waits(struct timeline *timeline, struct sampler *sampler, struct query *query,
                  uint32_t lane, uint32_t depth) {
    array_each(part, &waits_of_lane(timeline, query, lane)->parts)
        if (depth == INNERMOST || depth == part->depth)
            sampler_add_waits(sampler, part->class_id, &part->overlay);
}

bool prepare_waits(struct timeline *timeline, const struct view *view, const cancel_token *cancel) {
    const struct trace *trace = timeline->trace;
    if (timeline->palette.by_function || !timeline_shows_waits(timeline, view) ||
        !diagnosis_prepare(diagnosis_of(trace), cancel) || cancelled(cancel))
        return false;
    if (!timeline->waits || timeline->waits_key != timeline->palette.key) {
        forget_sorted_waits(timeline);
        timeline->waits_lanes = trace->definitions->lanes.count;
        timeline->waits = memory_new(timeline->waits_lanes, sizeof *timeline->waits);
        timeline->waits_key = timeline->palette.key;
    }
    return true;
}
