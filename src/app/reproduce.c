/* The command line that reproduces a view. Undo also compares views by it. */
#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "app/diff_view.h"
#include "base/text/shell.h"
#include "filters/viewer_command.h"

#include <string.h>

static void add_switch(buffer *text, const char *name, bool is_on) {
    buffer_format(text, " --%s%s", name, is_on ? "" : "=off");
}

static void add_set(const struct app *app, buffer *text, const char *name, enum id_kind kind,
                    const struct id_set *set) {
    buffer value = {0};
    format_id_set(app_definitions(app), kind, set, &value);
    add_shell_option(text, name, buffer_text(&value));
    array_free(&value);
}

static void describe_rows(const struct app *app, const struct view *view, buffer *words) {
    add_set(app, &words[SETTING_FOLD_NODE], "fold-node", IDS_OF_NODES, &view->folded_nodes);
    add_set(app, &words[SETTING_FOLD], "fold", IDS_OF_RANKS, &view->folded_ranks);
    buffer expansion = {0};
    format_expansion(app_definitions(app), &view->expansion, &expansion);
    add_shell_option(&words[SETTING_EXPAND], "expand", buffer_text(&expansion));
    array_free(&expansion);
    add_set(app, &words[SETTING_PIN], "pin", IDS_OF_LANES, &view->pinned_lanes);
    add_option_or_off(&words[SETTING_SORT], "sort", view->sort);
    add_switch(&words[SETTING_FIT], "fit", view->fit);
    buffer_format(&words[SETTING_ROWS], " --rows %u", view->first_row);
    if (view->row_limit)
        buffer_format(&words[SETTING_ROWS], ":%u", view->row_limit);
}

static void describe_chart(const struct chart_view *chart, buffer *words) {
    static const char *const placements[PLACEMENTS] = {"auto", "below", "beside", "full"};
    bool has_counter = chart->type && chart->type->report->takes_measure && *chart->subject;
    add_shell_option(&words[SETTING_VIEW], "view", chart->type ? chart->type->name : "timeline");
    add_shell_option(&words[SETTING_PANE], "pane", placements[chart->placement]);
    add_switch(&words[SETTING_TABLE], "table", chart->as_table);
    add_shell_option(&words[SETTING_BY], "by", group_by_names[chart->group_by]);
    add_option_or_off(&words[SETTING_ORDER], "order", chart->order);
    add_option_or_off(&words[SETTING_MEASURE], "measure", chart->measure);
    buffer_format(&words[SETTING_TOP], " --top %u", chart->top);
    buffer_format(&words[SETTING_BINS], " --bins %u", chart->bins);
    add_option_or_off(&words[SETTING_THRESHOLD], "threshold", chart->threshold);
    add_option_or_off(&words[SETTING_SUBJECT], has_counter ? "counter" : "region", chart->subject);
    buffer_format(&words[SETTING_SELECT], " --select %u", chart->row);
}

static void describe_view(const struct app *app, const struct view *view,
                          struct viewer_command *command) {
    static const char *const show_modes[SHOW_MODES] = {"auto", "on", "off"};
    buffer *words = command->words;
    if (view->whole)
        add_shell_option(&words[SETTING_TIME], "time", ":");
    else
        add_window_option(&words[SETTING_TIME], app->trace, view->selection.window);
    viewer_command_set_ranks(command, &view->selection.ranks);
    add_shell_option(&words[SETTING_ALIGN], "align", *view->align ? view->align : "auto");
    add_switch(&words[SETTING_TOGETHER], "together", !view->apart);
    describe_rows(app, view, words);
    describe_chart(&view->chart, words);
    add_shell_option(&words[SETTING_COLOR_BY], "color-by",
                     view->colouring == COLOUR_BY_GROUP ? "group" : "function");
    add_option_or_off(&words[SETTING_TITLE], "title", view->title);
    add_shell_option(&words[SETTING_LINES], "lines", show_modes[view->lines]);
    add_shell_option(&words[SETTING_WAITS], "waits", show_modes[view->waits]);
    add_switch(&words[SETTING_CRITICAL_PATH], "critical-path", view->critical_path);
    add_option_or_off(&words[SETTING_SEARCH], "search", view->search);
    for (uint32_t i = 0; i < view->mark_count; i++)
        add_time_option(&words[SETTING_MARKS], "mark", app->trace, view->marks[i]);
    if (view->mark_count == 0)
        add_shell_option(&words[SETTING_MARKS], "mark", "off");
    if (view->has_ruler)
        add_time_option(&words[SETTING_RULER], "ruler", app->trace, view->ruler);
    else
        add_shell_option(&words[SETTING_RULER], "ruler", "off");
    viewer_command_set_cursor(command, app->trace, view->cursor.time, view->cursor.lane);
    if (view->cursor.depth != INNERMOST)
        buffer_format(&words[SETTING_LANE], " --depth %u", view->cursor.depth);
}

/* The options that turn `base` into `view`. */
static struct viewer_command difference(const struct app *app, const struct view *view,
                                        const struct view *base) {
    struct viewer_command wanted = {0};
    struct viewer_command given = {0};
    describe_view(app, view, &wanted);
    describe_view(app, base, &given);
    for (size_t i = 0; i < SETTINGS; i++)
        if (strcmp(buffer_text(&wanted.words[i]), buffer_text(&given.words[i])) == 0)
            buffer_clear(&wanted.words[i]);
    viewer_command_free(&given);
    viewer_command_set_filters(&wanted, &view->filters, &base->filters);
    return wanted;
}

bool same_view(const struct app *app, const struct view *a, const struct view *b) {
    struct viewer_command command = difference(app, a, b);
    bool same = true;
    for (size_t i = 0; i < SETTINGS; i++)
        same &= command.words[i].count == 0;
    viewer_command_free(&command);
    return same;
}

/* The config file's lines with times run only after loading, so `configured_view` lacks them. */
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

/* Scrolling a chart and moving the focus are not changes to undo, so describe_view omits them. */
static void describe_pane(const struct app *app, const struct view *base, buffer *line) {
    const struct chart_view *chart = &app->view.chart;
    if (!chart->type)
        return;
    if (app->chart.first_row > 0)
        buffer_format(line, " --select %u:%u", chart->row, app->chart.first_row);
    bool opens_focused =
        base->chart.type == chart->type ? base->chart.focused : !chart->type->follows_axis;
    if (chart->focused != opens_focused || base->chart.placement != PLACE_AUTO)
        add_switch(line, "focus", chart->focused);
}

/* The command line keeps only the other run's window, and which run is active. */
static void describe_runs(const struct app *app, buffer *line) {
    const struct app *other = app_other(app);
    if (other && app->view.apart && !other->view.whole) {
        add_shell_option(line, "run", app_is_second(other) ? "b" : "a");
        add_window_option(line, other->trace, other->view.selection.window);
    }
    if (other && (app_is_second(app) || app->view.apart))
        add_shell_option(line, "run", app_is_second(app) ? "b" : "a");
}

static void add_trace(const struct app *app, struct viewer_command *command) {
    char *absolute = realpath(app->path, NULL); /* So that it works from any folder. */
    viewer_command_add_trace(command, absolute ? absolute : app->path);
    free(absolute);
}

bool command_command_line(struct app *app, const struct command_args *args) {
    (void)args;
    struct view view = view_on_screen(app);
    struct view base = starting_view(app, &view);
    struct viewer_command command = difference(app, &view, &base);
    buffer *words = command.words;
    if (app->asks_for_raw_clocks)
        viewer_command_set_raw_clocks(&command);
    if (app->inspecting != app->configured_inspecting)
        add_switch(&words[SETTING_INSPECT], "inspect", app->inspecting);
    if (config_sets_times(app)) /* Else the config file's marks would be set twice. */
        buffer_add(&words[SETTING_RESETS], " --mark off --ruler off");
    describe_runs(app, &words[SETTING_RUNS]);
    describe_pane(app, &base, &words[SETTING_FOCUS]);
    uint32_t back = events_back_to_selected_call(app);
    if (back > 0)
        buffer_format(&words[SETTING_FOCUS], " --depth %u:%u", view.cursor.depth, back);
    if (app->look.theme != app->configured_theme)
        add_shell_option(&words[SETTING_STYLES], "theme", theme_names[app->look.theme]);
    buffer_add(&words[SETTING_STYLES], buffer_text(&app->style_options));
    add_trace(app->diff ? app->diff->apps[0] : app, &command);
    if (app->diff)
        add_trace(app->diff->apps[1], &command);
    buffer line = {0};
    viewer_command_finish(&command, &line);
    app_notify(app, "%s", line.items);
    app->for_terminal = (struct terminal_request){.kind = REQUEST_COPY, .text = line.items};
    return true;
}
