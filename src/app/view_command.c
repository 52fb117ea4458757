/* The command line that opens the viewer as it is now. */
#include "app/commands/actions.h"
#include "app/diff_view.h"
#include "base/text/shell.h"
#include "filters/times.h"

/* Such lines ran only once the trace was loaded, so `configured_view` does not show them. */
static bool config_sets_times(const struct app *app) {
    array_each(command, &app->waiting)
        if (command->origin)
            return true;
    return false;
}

/* The settings that a new viewer would start with, where they are certain. */
static struct view starting_view(const struct app *app, const struct view *view) {
    struct view base = app->configured_view;
    if (config_sets_times(app)) {
        base.whole = !view->whole;
        base.selection.window = (struct range){0, 0};
    }
    base.cursor.time = view->cursor.time + 1;
    if (view->row_limit || view->selection.ranks.count > 0)
        base.cursor.depth = NONE;
    return base;
}

/* These are no changes to undo, so describe_view leaves them out. */
static void describe_pane(const struct app *app, const struct view *base, buffer *line) {
    const struct chart_view *chart = &app->view.chart;
    if (!chart->type)
        return;
    if (app->chart.first_row > 0)
        buffer_format(line, " --select %u:%u", chart->row, app->chart.first_row);
    bool opens_focused =
        base->chart.type == chart->type ? base->chart.focused : !chart->type->follows_axis;
    if (chart->focused != opens_focused || base->chart.placement != PLACE_AUTO)
        buffer_add(line, chart->focused ? " --focus" : " --focus=off");
}

/* Of the other run, only the window is kept. */
static void describe_pair(const struct app *app, buffer *line) {
    const struct app *other = app_other(app);
    if (other && app->view.apart && !other->view.whole)
        buffer_format(line, " --run %c --time %s:%s", app_is_second(other) ? 'b' : 'a',
                      exact_time(other->trace, other->view.selection.window.begin).text,
                      exact_time(other->trace, other->view.selection.window.end).text);
    if (other && (app_is_second(app) || app->view.apart))
        buffer_format(line, " --run %c", app_is_second(app) ? 'b' : 'a');
}

static void add_path(const struct app *app, buffer *line) {
    char *absolute = realpath(app->path, NULL); /* So that it works from any folder. */
    buffer_add(line, " ");
    add_shell_word(line, absolute ? absolute : app->path);
    free(absolute);
}

bool command_command_line(struct app *app, const char *arguments, struct error *error) {
    (void)arguments, (void)error;
    struct view view = view_on_screen(app);
    struct view base = starting_view(app, &view);
    buffer line = {0};
    buffer_add(&line, "tview");
    if (app->asks_for_raw_clocks)
        buffer_add(&line, " --clocks raw");
    /* First, since it decides how many rows there is room for. */
    if (app->inspecting != app->configured_inspecting)
        buffer_add(&line, app->inspecting ? " --inspect" : " --inspect=off");
    if (config_sets_times(app)) /* Or its marks would be there twice. */
        buffer_add(&line, " --mark off --ruler off");
    describe_pair(app, &line);
    describe_view(app, &view, &base, &line);
    describe_pane(app, &base, &line);
    uint32_t back = events_back_to_selected_call(app);
    if (back > 0)
        buffer_format(&line, " --depth %u:%u", view.cursor.depth, back);
    if (app->look.theme != app->configured_theme)
        buffer_format(&line, " --theme %s", theme_names[app->look.theme]);
    buffer_add(&line, buffer_text(&app->style_options));
    add_path(app->diff ? app->diff->apps[0] : app, &line);
    if (app->diff)
        add_path(app->diff->apps[1], &line);
    app_notify(app, "%s", line.items);
    app->request = (struct request){.kind = REQUEST_COPY, .text = line.items};
    return true;
}
