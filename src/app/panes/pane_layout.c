/* How a surface is shared between the timeline and the chart. Declared in state.h. */
#include "app/diff_view.h"

#include "app/commands/keys.h"

/* These sizes are in characters and lines. */
enum {
    LEAST_WIDTH_FOR_BESIDE = 100,
    WIDTH_THAT_PREFERS_BESIDE = 190,
    LEAST_TIMELINE_LINES = 7,
    LEAST_PANE_LINES = 5
};

bool pane_fits_beside(const struct app *app, struct surface surface) {
    return !app->view.chart.type->follows_axis &&
           surface.width >= LEAST_WIDTH_FOR_BESIDE * surface.character_width;
}

static enum placement placement_on(const struct app *app, struct surface surface, int runs,
                                   bool interactive) {
    const struct chart_view *chart = &app->view.chart;
    enum placement placement = chart->placement;
    if (placement == PLACE_AUTO && !interactive && !chart->type->follows_axis &&
        !chart->type->keeps_timeline)
        return PLACE_FULL;
    if (placement == PLACE_AUTO &&
        surface.width >= WIDTH_THAT_PREFERS_BESIDE * surface.character_width)
        placement = PLACE_BESIDE;
    if (placement == PLACE_AUTO || (placement == PLACE_BESIDE && !pane_fits_beside(app, surface)))
        placement = PLACE_BELOW;
    bool is_cramped =
        surface.height < (runs * LEAST_TIMELINE_LINES + LEAST_PANE_LINES) * surface.line_height;
    return placement == PLACE_BELOW && is_cramped ? PLACE_FULL : placement;
}

struct pane_layout app_pane_layout(const struct app *app) {
    return pane_layout_for(app, app_surface(app), true);
}

enum placement app_placement(const struct app *app) {
    return app_pane_layout(app).placement;
}

/* Places the chart, and leaves room for the timelines of `runs` runs. */
static struct pane_layout place_chart(const struct app *app, struct surface surface, int runs,
                                      bool interactive) {
    struct pane_layout panes = {.timeline = surface, .placement = PLACE_AUTO};
    if (!app->view.chart.type)
        return panes;
    panes.has_chart = true;

    int line = surface.line_height;
    int margin = surface.is_terminal ? 0 : line;
    panes.placement = placement_on(app, surface, runs, interactive);
    if (panes.placement == PLACE_BELOW) {
        int lines = surface.height / line;
        int pane_lines =
            CLAMP(lines * 9 / 20, LEAST_PANE_LINES, lines - runs * LEAST_TIMELINE_LINES);
        panes.timeline.height = (lines - pane_lines) * line;
        panes.chart = (struct area){margin, panes.timeline.height, surface.width - 2 * margin,
                                    surface.height - panes.timeline.height - margin};
    } else if (panes.placement == PLACE_BESIDE) {
        panes.timeline.width = surface.width * 11 / 20;
        int left = panes.timeline.width + (surface.is_terminal ? 2 : 0);
        panes.chart = (struct area){left, margin * 2 / 3, surface.width - left - margin,
                                    surface.height - 2 * margin};
    }
    return panes;
}

static void take_half(const struct app *app, struct surface surface, struct pane_layout *panes) {
    int middle =
        diff_upper_lines(app->diff, surface.height / surface.line_height) * surface.line_height;
    panes->top = app_is_second(app) ? middle : 0;
    panes->bottom = app_is_second(app) ? surface.height : middle;
}

/* Two runs share a chart that compares them. Any other is drawn for each, in its half. */
struct pane_layout pane_layout_for(const struct app *app, struct surface surface,
                                   bool interactive) {
    const struct chart_type *type = app->view.chart.type;
    struct pane_layout half = {.bottom = surface.height};
    if (app->diff && type && type->report->compares) {
        struct pane_layout panes = place_chart(app, surface, 2, interactive);
        panes.has_chart = app == app->diff->apps[app->diff->active];
        panes.is_hidden = panes.placement == PLACE_FULL && !panes.has_chart;
        if (panes.placement != PLACE_FULL) {
            take_half(app, panes.timeline, &panes);
            panes.timeline.height = panes.bottom;
        }
        return panes;
    }
    if (app->diff)
        take_half(app, surface, &half);
    surface.height = half.bottom - half.top;
    struct pane_layout panes = place_chart(app, surface, 1, interactive);
    panes.top = half.top;
    panes.bottom = half.bottom;
    panes.timeline.height += half.top;
    panes.chart.y += half.top;
    return panes;
}

void app_arrange(struct app *app, const struct view *view, struct pane_layout panes,
                 bool interactive) {
    snprintf(app->timeline->startup_key, sizeof app->timeline->startup_key, "%s",
             key_of_command(app, "skip-startup"));
    app->timeline->top = panes.top;
    timeline_arrange(app->timeline, view, panes.timeline, interactive, app->cancel);
}

struct chart_scene app_scene(struct app *app, const struct view *view, struct pane_layout panes,
                             bool interactive) {
    const struct layout *layout = &app->timeline->layout;
    struct area area = panes.chart;
    if (panes.placement == PLACE_FULL) {
        /* A full chart replaces the lanes, and the axis too unless it is drawn along that. */
        int top = layout->notes_y != NOT_SHOWN ? layout->notes_y : layout->axis_y;
        top = chart_needs_axis(&view->chart) ? layout->plot.y : top;
        area = (struct area){layout->margin, top, layout->surface.width - 2 * layout->margin,
                             layout->surface.height - top - layout->margin};
    }
    return (struct chart_scene){
        &app->chart, app->timeline, view,         area, panes.placement == PLACE_FULL,
        interactive, app->cancel,   &app->display};
}

bool draw_pane_layout(struct app *app, const struct view *view, struct pane_layout panes,
                      bool interactive) {
    bool drawn = panes.placement == PLACE_FULL
                     ? timeline_draw_head(app->timeline, view, app->cancel, &app->display)
                     : timeline_draw(app->timeline, view, app->cancel, &app->display);
    if (!drawn || !panes.has_chart)
        return drawn;
    struct chart_scene scene = app_scene(app, view, panes, interactive);
    return chart_draw(&scene);
}
