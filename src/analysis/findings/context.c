#include "analysis/findings/context.h"

#include "analysis/profile/path_figures.h"
#include "analysis/waits/diagnosis.h"
#include "base/search.h"
#include "report/lanes.h"

struct finding *add_finding(struct findings_context *context, const char *kind, double cost) {
    array_push(&context->findings, (struct finding){.kind = kind,
                                                    .cost = cost,
                                                    .lane = NONE,
                                                    .path = NONE,
                                                    .victim = NONE,
                                                    .scene.lane = NONE,
                                                    .number = context->findings.count});
    return array_last(&context->findings);
}

ticks busy_time(const struct findings_context *context, uint32_t lane, uint32_t path) {
    const total_list *totals = &context->busy[lane];
    size_t place = count_while(i, totals->count, totals->items[i].path < path);
    ticks time = 0;
    /* Callees have higher ids. */
    size_t end = context->counts_for.count > 0 ? totals->count : SMALLER(place + 1, totals->count);
    for (; place < end; place++)
        if (path_counted_for(context, totals->items[place].path) == path)
            time += totals->items[place].time;
    return time;
}

bool is_flush_path(const struct findings_context *context, uint32_t path) {
    return path != PATH_ROOT && region_of_path(context->trace, path)->role == IS_FLUSH;
}

void own_totals(const struct findings_context *context, struct query *query, uint32_t lane,
                struct range range, struct path_totals *totals) {
    struct path_totals stalled = {0};
    busy_totals(diagnosis_of(context->trace), query, lane, range, totals);
    flush_totals(diagnosis_of(context->trace), query, lane, range, &stalled);
    array_each(stall, &stalled.totals) {
        struct total *total = path_totals_at(totals, stall->path);
        if (!is_flush_path(context, stall->path))
            total->time -= SMALLER(total->time, stall->time);
    }
    path_totals_free(&stalled);
}

const char *path_name(const struct findings_context *context, uint32_t path) {
    if (path == PATH_ROOT)
        return hides_calls(context) ? "hidden or untraced code" : "untraced code";
    return region_of_path(context->trace, path)->name;
}

void name_lane(const struct findings_context *context, uint32_t lane, buffer *text) {
    const struct lane *own = &context->definitions->lanes.items[lane];
    buffer_format(text, "Rank %u", own->rank);
    if (!is_main_lane(context->definitions, lane))
        buffer_format(text, "'s %s", own->name);
}

void place_at(struct finding *finding, const char *view, uint32_t lane, struct range span) {
    ticks middle = span.begin + range_length(span) / 2;
    finding->lane = lane;
    finding->target = (struct target){TARGET_SPAN, lane, 1, .span = {middle, span.end}};
    finding->scene = (struct scene){view, span, lane, middle};
}
