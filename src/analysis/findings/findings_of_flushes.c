/* The time that the tracer takes to flush its buffers, and the waits for it. */
#include "analysis/findings/suspects.h"
#include "index/query/distortions.h"

struct stalls {
    struct range window;
    double time;
    uint32_t lane;
    struct range longest;
    uint32_t longest_lane;
    struct total heaviest_region;
    uint32_t heaviest_lane;
};

static bool add_flush(void *context, enum distortion_kind kind, struct range span) {
    struct stalls *stalls = context;
    span = range_within(span, stalls->window);
    if (kind != DISTORTION_FLUSH)
        return true;
    stalls->time += (double)range_length(span);
    if (range_length(span) > range_length(stalls->longest)) {
        stalls->longest = span;
        stalls->longest_lane = stalls->lane;
    }
    return true;
}

/* Score-P writes a record for its own buffer, and a region for a device's. */
static void add_lane(const struct inquiry *inquiry, struct stalls *stalls) {
    double with_regions = stalls->time;
    distortions_overlapping(inquiry->trace->index, stalls->lane, stalls->window, add_flush, stalls);
    array_each(total, &inquiry->busy[stalls->lane]) {
        if (!is_flush_path(inquiry, total->path))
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

void inquire_into_flushes(struct inquiry *inquiry) {
    struct stalls stalls = {.window = inquiry->window, .longest_lane = NONE, .heaviest_lane = NONE};
    for (; stalls.lane < inquiry->definitions->lanes.count; stalls.lane++)
        if (request_holds_lane(inquiry->request, stalls.lane))
            add_lane(inquiry, &stalls);
    struct suspect suspect = suspect_with_excuse(inquiry, EXCUSE_FLUSH);
    /* They distort all else, so less of them matters already. */
    if (!is_worth_saying(inquiry, 3 * (stalls.time + suspect.cost)))
        return;
    struct finding *finding = add_finding(inquiry, "flush", stalls.time + suspect.cost);
    buffer_add(&finding->title, "The tracer stalls the program");
    if (stalls.time > 0)
        buffer_format(&finding->title, " for %s", ticks_text(inquiry, stalls.time).text);
    buffer_add(&finding->title, " to flush its buffers");
    if (suspect.cost > 0) {
        /* A few waits for flushes do not explain a whole pattern. */
        unsigned named_before = inquiry->named_patterns;
        buffer_add(&finding->title, "; others wait");
        tell_victims(inquiry, &suspect, "that", finding);
        buffer_add(&finding->explanation, " ");
        if (!is_worth_saying(inquiry, suspect.cost))
            inquiry->named_patterns = named_before;
    } else {
        buffer_add(&finding->title, ".");
    }
    buffer_add(&finding->explanation,
               "This time would not be lost without tracing. Give the tracer more memory, or "
               "filter: see the report `filter`.");
    finding->path = NONE;
    finding->excuse = EXCUSE_FLUSH;
    place_at_stalls(&stalls, finding);
}
