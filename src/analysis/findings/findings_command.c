/* Where the viewer opens for a finding. Declared in context.h. */
#include "analysis/findings/context.h"
#include "base/text/shell.h"
#include "filters/viewer_command.h"

/* The scene's span with a margin, or else the selected window. */
static struct range window_of(const struct findings_context *context, const struct scene *scene) {
    struct range extent = trace_range(context->trace);
    struct range span = range_within(scene->span, extent);
    ticks margin = range_length(scene->span) / 4;
    if (margin == 0)
        return range_within(context->request->selection->window, extent);
    return (struct range){span.begin - SMALLER(margin, span.begin - extent.begin),
                          span.end + SMALLER(margin, extent.end - span.end)};
}

void write_finding_command(const struct findings_context *context, const struct finding *finding,
                           buffer *text) {
    const struct report_request *request = context->request;
    const struct scene *scene = &finding->scene;
    const struct trace *trace = context->trace;
    struct range extent = trace_range(trace);
    struct range window = window_of(context, scene);
    struct viewer_command command = {0};
    if (trace->options.clock_mode == CLOCKS_RAW)
        viewer_command_set_raw_clocks(&command);
    /* Ranks that would leave the finding's own out of sight are not passed on. */
    if (request->selection->ranks.count > 0 &&
        (finding->lane == NONE || request_holds_lane(request, finding->lane)) &&
        (scene->lane == NONE || request_holds_lane(request, scene->lane)))
        viewer_command_set_ranks(&command, &request->selection->ranks);
    if (request->filters)
        viewer_command_set_filters(&command, request->filters, NULL);
    if (scene->view)
        add_shell_option(&command.words[SETTING_VIEW], "view", scene->view);
    if (range_length(window) > 0 && range_length(window) < range_length(extent))
        add_window_option(&command.words[SETTING_TIME], trace, window);
    if (scene->lane != NONE)
        viewer_command_set_cursor(&command, trace, SMALLER(scene->time, extent.end - 1),
                                  scene->lane);
    viewer_command_add_trace(&command, archive_path(trace->archive));
    viewer_command_finish(&command, text);
}
