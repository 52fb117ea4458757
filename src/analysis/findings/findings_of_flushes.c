/* Findings on the time that the tracer takes to flush its buffers, and the waits for it. */
#include "analysis/findings/candidates.h"
#include "index/query/tracer_overhead.h"

struct stalls {
    struct range window;
    double time;
    uint32_t lane;
    struct range longest;
    uint32_t longest_lane;
    struct total heaviest_region;
    uint32_t heaviest_lane;
};

static bool add_flush(void *context, enum tracer_overhead_kind kind, struct range span) {
    struct stalls *stalls = context;
    span = range_within(span, stalls->window);
    if (kind != TRACER_OVERHEAD_FLUSH)
        return true;
    stalls->time += (double)range_length(span);
    if (range_length(span) > range_length(stalls->longest)) {
        stalls->longest = span;
        stalls->longest_lane = stalls->lane;
    }
    return true;
}

/* Score-P writes a record for its own buffer, and a region for a device's. */
static void add_lane(const struct findings_context *context, struct stalls *stalls) {
    double with_regions = stalls->time;
    tracer_overheads_overlapping(context->trace->index, stalls->lane, stalls->window, add_flush,
                                 stalls);
    array_each(total, &context->busy[stalls->lane]) {
        if (!is_flush_path(context, total->path))
            continue;
        with_regions += (double)total->time;
        if (total->time > stalls->heaviest_region.time) {
            stalls->heaviest_region = *total;
            stalls->heaviest_lane = stalls->lane;
        }
    }
    stalls->time = LARGER(stalls->time, with_regions);
}

static void place_at_stalls(const struct stalls *stalls, struct finding *finding) {
    if (stalls->longest_lane != NONE) {
        place_at(finding, NULL, stalls->longest_lane, stalls->longest);
    } else if (stalls->heaviest_lane != NONE) {
        finding->lane = stalls->heaviest_lane;
        finding->target = target_of_busy_path(stalls->heaviest_lane, stalls->heaviest_region.path,
                                              stalls->window);
        finding->scene = (struct scene){.view = "profile", .lane = NONE};
    }
}

void examine_flushes(struct findings_context *context) {
    struct stalls stalls = {.window = context->window, .longest_lane = NONE, .heaviest_lane = NONE};
    for (; stalls.lane < context->definitions->lanes.count; stalls.lane++)
        if (request_holds_lane(context->request, stalls.lane))
            add_lane(context, &stalls);
    struct candidate candidate = candidate_with_external_cause(context, EXTERNAL_CAUSE_FLUSH);
    /* They distort all else, so less of them matters already. */
    if (!is_worth_saying(context, 3 * (stalls.time + candidate.cost)))
        return;
    struct finding *finding = add_finding(context, "flush", stalls.time + candidate.cost);
    buffer_add(&finding->title, "The tracer stalls the program");
    if (stalls.time > 0)
        buffer_format(&finding->title, " for %s", ticks_text(context, stalls.time).text);
    buffer_add(&finding->title, " to flush its buffers");
    if (candidate.cost > 0) {
        /* A few waits for flushes do not explain a whole pattern. */
        unsigned named_before = context->named_patterns;
        buffer_add(&finding->title, "; others wait");
        tell_victims(context, &candidate, "that", finding);
        buffer_add(&finding->explanation, " ");
        if (!is_worth_saying(context, candidate.cost))
            context->named_patterns = named_before;
    } else {
        buffer_add(&finding->title, ".");
    }
    buffer_add(&finding->explanation,
               "This time would not be lost without tracing. Give the tracer more memory, or "
               "filter: see the report `filter`.");
    finding->path = NONE;
    finding->external = EXTERNAL_CAUSE_FLUSH;
    place_at_stalls(&stalls, finding);
}
