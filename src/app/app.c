#include "app/diff_view.h"

#include "app/commands/commands.h"
#include "app/commands/keys.h"

#include <stdarg.h>

static uint32_t first_timeline_lane(const struct definitions *definitions) {
    for (uint32_t lane = 0; lane < definitions->lanes.count; lane++)
        if (definitions->lanes.items[lane].kind != LANE_METRIC)
            return lane;
    return 0;
}

struct app *app_new(struct trace *trace, const char *path, struct look look) {
    struct app *app = memory_new(1, sizeof *app);
    app->unfiltered = app->trace = trace;
    app->path = string_copy(path);
    app->look = look;
    app->timeline = timeline_new(trace);
    app->size = (struct screen_size){.columns = 80, .rows = 24};
    app->view.whole = true;
    app->view.cursor = (struct spot){
        .time = NO_TIME, .step = NO_POSITION, .lane = first_timeline_lane(trace->definitions)};
    app->follow_to.lane = app->task.number = NONE;
    bind_default_keys(app);
    app_settle(app);
    app->configured_view = app->view;
    history_restart(app);
    return app;
}

void app_free(struct app *app) {
    if (app->diff) {
        app_other(app)->diff = NULL;
        free(app->diff);
    }

    array_each(binding, &app->bindings)
        free(binding->line);
    array_each(command, &app->waiting) {
        free(command->origin);
        free(command->arguments);
    }
    array_free(&app->bindings);
    array_free(&app->waiting);
    array_free(&app->history.views);
    array_free(&app->warnings);
    array_free(&app->style_options);
    array_free(&app->notice);
    array_free(&app->chain);
    source_map_free(&app->source_map);
    prompt_free(&app->prompt);
    terminal_request_free(&app->for_terminal);
    display_free(&app->display);
    chart_free(&app->chart);
    array_free(&app->task.fragments);
    iterations_free(&app->iterations);
    filtering_free(app);
    timeline_free(app->timeline);
    free(app->path);
    free(app);
}

void terminal_request_free(struct terminal_request *request) {
    free(request->text);
    free(request->image.pixels);
    *request = (struct terminal_request){0};
}

struct terminal_request app_take_request(struct app *app) {
    app = app_active(app);
    struct terminal_request request = app->for_terminal;
    app->for_terminal = (struct terminal_request){0};
    return request;
}

void app_notify(struct app *app, const char *format, ...) {
    char text[sizeof(struct error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    app_warn(app, app->scripted ? "" : text);
    app_active(app)->notice_is_warning = false;
}

void app_warn(struct app *app, const char *text) {
    app = app_active(app);

    buffer_set(&app->notice, text);
    app->notice_is_warning = true;
    app->notice_is_unasked = false;
}

void app_warn_unasked(struct app *app, const char *text) {
    app_warn(app, text);
    app_active(app)->notice_is_unasked = true;
}

/* A key may have cleared the notice since, and the addition is then out of date too. */
void app_add_notice(struct app *app, const char *text) {
    app = app_active(app);
    if (app->notice.count > 0)
        buffer_format(&app->notice, "\n%s", text);
}

void app_set_background(struct app *app, bool is_light) {
    app_active(app)->look.is_light = is_light;
}

const char *app_warnings(const struct app *app) {
    return buffer_text(&app->warnings);
}

void app_ask_for_raw_clocks(struct app *app) {
    app->asks_for_raw_clocks = true;
}

void app_resize(struct app *app, struct screen_size size) {
    app = app_active(app);
    app->interactive = true;
    app->size = size;
    app_settle(app);
}

struct surface app_surface(const struct app *app) {
    int below = 1 + (app->inspecting ? INSPECTOR_LINES : 1);
    return terminal_surface(LARGER(app->size.columns, SMALLEST_COLUMNS),
                            LARGER(app->size.rows, app_rows_needed(app)) - below, app->look);
}

struct report_request app_request(const struct app *app) {
    app = app_active_const(app);
    return view_request(&app->view, app->trace);
}

int app_rows_needed(const struct app *app) {
    return SMALLEST_ROWS + (app->diff ? SMALLEST_ROWS - 2 : 0) +
           (app->inspecting ? INSPECTOR_LINES - 1 : 0);
}

bool app_is_too_small(const struct app *app) {
    return app->size.columns < SMALLEST_COLUMNS || app->size.rows < app_rows_needed(app);
}

static void scroll_to_cursor(struct app *app) {
    const struct layout *layout = &app->timeline->layout;
    struct view *view = &app->view;
    uint32_t row = rows_find(&app->timeline->rows, view->cursor);
    uint32_t first = layout->first_scrolled;
    if (row != NONE && row >= layout->pinned_shown && layout->scrolled_count > 0)
        first = CLAMP(first, row + 1 - SMALLER(row + 1, layout->scrolled_count), row);
    view->first_row = first - SMALLER(first, layout->pinned_shown);
    if (first != layout->first_scrolled)
        app_arrange(app, view, app_pane_layout(app), true);
}

void app_settle(struct app *app) {
    if (app->unfiltered->moved_by && !app->followed_shift) {
        app->followed_shift = true;
        app->follow_to.lane = app->task.number = NONE;
        timeline_set_trace(app->timeline, app->trace);
        history_follow_shift(app);
    }
    struct view *view = &app->view;
    diff_align(app, &(struct error){0});
    struct range whole = app_extent(app);
    struct range *window = &view->selection.window;
    if (view->whole || window->begin >= whole.end)
        *window = whole;
    else if (app->diff && app == app_active(app))
        show_window(app, *window); /* The extent may have changed. */

    /* With two runs, the window may reach beyond this one. */
    struct range own = range_within(*window, trace_range(app->trace));
    own = range_length(own) > 0 ? own : *window;
    if (!range_holds(*window, view->cursor.time))
        view->cursor = (struct spot){own.begin + range_length(own) / 2, NO_POSITION,
                                     view->cursor.lane, view->cursor.depth};
    app_arrange(app, view, app_pane_layout(app), app->interactive);
    const struct rows *rows = &app->timeline->rows;
    if (rows->row_of_lane[view->cursor.lane] == NONE && rows->list.count > 0)
        view->cursor = spot_at(view->cursor.time, row_lane(rows, 0));
    if (app->interactive) {
        scroll_to_cursor(app);
        view->chart.focused = pane_has_focus(app);
    }
    diff_follow(app);
}
