/* The command line that opens the viewer at a finding. Declared in context.h. */
#include "analysis/findings/context.h"
#include "base/text/shell.h"
#include "filters/filter_options.h"
#include "filters/ranks.h"
#include "filters/times.h"
#include "report/lanes.h"

/* Ranks that would leave the finding's own out of sight are not passed on. */
static void write_filters(const struct findings_context *context, const struct finding *finding,
                          buffer *text) {
    const struct report_request *request = context->request;
    bool shows_lane = finding->lane == NONE || request_holds_lane(request, finding->lane);
    bool shows_cursor =
        finding->scene.lane == NONE || request_holds_lane(request, finding->scene.lane);
    if (request->selection->ranks.count > 0 && shows_lane && shows_cursor) {
        buffer ranks = {0};
        format_ranks(&request->selection->ranks, &ranks);
        add_shell_option(text, "ranks", buffer_text(&ranks));
        array_free(&ranks);
    }
    if (request->filters)
        add_filter_options(request->filters, text);
}

void write_finding_command(const struct findings_context *context, const struct finding *finding,
                           buffer *text) {
    const struct scene *scene = &finding->scene;
    const struct trace *trace = context->trace;
    struct range whole = trace_range(trace);
    struct range window = range_within(context->request->selection->window, whole);
    ticks margin = range_length(scene->span) / 4;
    if (margin > 0) {
        struct range span = range_within(scene->span, whole);
        window = (struct range){span.begin - SMALLER(margin, span.begin - whole.begin),
                                span.end + SMALLER(margin, whole.end - span.end)};
    }
    buffer_add(text, trace->clock_mode == CLOCKS_RAW ? "tview --clocks raw" : "tview");
    write_filters(context, finding, text);
    if (scene->view)
        buffer_format(text, " --view %s", scene->view);
    if (range_length(window) > 0 && range_length(window) < range_length(whole))
        buffer_format(text, " --time %s:%s", exact_time(trace, window.begin).text,
                      exact_time(trace, window.end).text);
    if (scene->lane != NONE) {
        uint32_t rank = rank_of(trace->definitions, scene->lane);
        uint32_t within = scene->lane - main_lane_of(trace->definitions, scene->lane);
        buffer_format(text, " --goto %s --rank %u",
                      exact_time(trace, CLAMP(scene->time, whole.begin, whole.end - 1)).text, rank);
        if (within > 0)
            buffer_format(text, ".%u", within);
    }
    const char *path = trace->archive->anchor.path;
    buffer_add(text, *path == '-' ? " ./" : " ");
    add_shell_word(text, path);
}
