#include "analysis/findings/inquiry.h"

#include "analysis/profile/path_figures.h"
#include "analysis/waits/diagnosis.h"
#include "report/lanes.h"

#include <string.h>

struct finding *add_finding(struct inquiry *inquiry, const char *kind, double cost) {
    array_push(&inquiry->findings, (struct finding){.kind = kind,
                                                    .cost = cost,
                                                    .lane = NONE,
                                                    .path = NONE,
                                                    .victim = NONE,
                                                    .scene.lane = NONE,
                                                    .number = inquiry->findings.count});
    return array_last(&inquiry->findings);
}

ticks busy_time(const struct inquiry *inquiry, uint32_t lane, uint32_t path) {
    const total_list *totals = &inquiry->busy[lane];
    for (size_t low = 0, high = totals->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (totals->items[middle].path == path)
            return totals->items[middle].time;
        if (totals->items[middle].path < path)
            low = middle + 1;
        else
            high = middle;
    }
    return 0;
}

bool is_flush_path(const struct inquiry *inquiry, uint32_t path) {
    const struct region *region = path == PATH_ROOT ? NULL : region_of_path(inquiry->trace, path);
    return region && region->group == GROUP_TRACER && strcasestr(region->name, "flush");
}

void own_totals(const struct inquiry *inquiry, struct query *query, uint32_t lane,
                struct range range, struct tally *tally) {
    struct tally stalled = {0};
    busy_totals(diagnosis_of(inquiry->trace), query, lane, range, tally);
    flush_totals(diagnosis_of(inquiry->trace), query, lane, range, &stalled);
    array_each(stall, &stalled.totals) {
        struct total *total = tally_at(tally, stall->path);
        if (!is_flush_path(inquiry, stall->path))
            total->time -= SMALLER(total->time, stall->time);
    }
    tally_free(&stalled);
}

const char *path_name(const struct inquiry *inquiry, uint32_t path) {
    if (path == PATH_ROOT)
        return hides_calls(inquiry) ? "hidden or untraced code" : "untraced code";
    return region_of_path(inquiry->trace, path)->name;
}

void name_lane(const struct inquiry *inquiry, uint32_t lane, buffer *text) {
    const struct lane *own = &inquiry->definitions->lanes.items[lane];
    buffer_format(text, "Rank %u", own->rank);
    if (!is_main_lane(inquiry->definitions, lane))
        buffer_format(text, "'s %s", own->name);
}

void place_at(struct finding *finding, const char *view, uint32_t lane, struct range span) {
    ticks middle = span.begin + range_length(span) / 2;
    finding->lane = lane;
    finding->target = (struct target){TARGET_SPAN, lane, 1, .span = {middle, span.end}};
    finding->scene = (struct scene){view, span, lane, middle};
}
