#include "app/diff_view.h"

#include <string.h>

void app_start_diff(struct app *first, struct app *second) {
    first->diff = second->diff = memory_new(1, sizeof *first->diff);
    first->diff->apps[0] = first;
    first->diff->apps[1] = second;
    app_settle(first);
}

/* Lanes, the cursor and marks belong to one trace, so they are not shared. */
static void share_view(const struct view *view, struct view *other) {
    other->selection.ranks = view->selection.ranks;
    other->filters = view->filters;
    other->chart = view->chart;
    other->fit = view->fit;
    other->lines = view->lines;
    other->colouring = view->colouring;
    other->waits = view->waits;
    other->critical_path = view->critical_path;
    other->apart = view->apart;
    memcpy(other->align, view->align, sizeof other->align);
    memcpy(other->search, view->search, sizeof other->search);
}

static void link_timelines(struct app *app) {
    const struct diff_view *diff = app->diff;
    const struct app *other = app_other(app);
    struct timeline *timeline = app->timeline;
    timeline->counterpart = (struct counterpart){.trace = other->trace,
                                                 .selection = &other->timeline->pairing.compared,
                                                 .is_first = app_is_second(app)};
    timeline->pairing = (struct pairing){
        .compared = {compared_window(app), app->view.selection.ranks},
        .extent = app_extent(app),
        .is_active = app == app_active(app),
        .anchor = !app_is_linked(app) ? NULL
                  : diff->anchor_name ? diff->anchor_name
                                      : diff->aligned_by,
        .generation = other->timeline->generation,
        .label_width = other->timeline->layout.wanted_label_width,
    };
}

void diff_follow(struct app *app) {
    struct app *other = app_other(app);
    if (!other || app != app_active(app))
        return;
    share_view(&app->view, &other->view);
    if (app_is_linked(app)) {
        struct range window = app->view.selection.window;
        ticks begin = time_in_other(app, window.begin);
        other->view.selection.window =
            (struct range){begin, LARGER(time_in_other(app, window.end), begin + 1)};
        other->view.whole = app->view.whole;
    }
    other->look = app->look;
    other->inspecting = app->inspecting;
    other->interactive = app->interactive;
    other->size = app->size;
    other->cancel = app->cancel;
    link_timelines(other);
    app_settle(other);
    other->cancel = NULL;
    /* The plots are equally wide only once this one knows the other's labels. */
    int known_width = app->timeline->pairing.label_width;
    link_timelines(app);
    /* Settling may have moved its window. */
    other->timeline->pairing.compared.window = compared_window(other);
    if (known_width != app->timeline->pairing.label_width)
        app_arrange(app, &app->view, app_pane_layout(app), app->interactive);
}

bool diff_apply_filters(struct app *app, struct error *error) {
    struct app *other = app_other(app);
    if (!other)
        return true;
    other->view.filters = app->view.filters;
    other->cancel = app->cancel;
    other->scripted = app->scripted;
    struct error cause;
    bool success = app_apply_filters(other, &cause);
    other->cancel = NULL;
    other->scripted = false;
    return success || fail(error, "%s: %s", other->path, cause.message);
}

void diff_switch(struct app *app) {
    struct app *other = app_other(app);
    diff_follow(app);
    app->diff->active = !app->diff->active;
    struct prompt prompt = other->prompt;
    other->prompt = app->prompt;
    app->prompt = prompt;
    if (app_is_linked(app))
        other->view.cursor =
            spot_at(time_in_other(app, app->view.cursor.time), other->view.cursor.lane);
    app_settle(other);
    history_restart(other);
}

void diff_follow_mouse(struct app *app, const struct input *input) {
    if (!app->diff || app->mode != MODE_TIMELINE || input->kind == INPUT_KEY ||
        input->kind == INPUT_DRAG || input->kind == INPUT_RELEASE)
        return;
    struct pane_layout other = app_pane_layout(app_other(app));
    int y = input->row * other.timeline.line_height;
    if (!other.is_hidden && y >= other.top && y < other.bottom)
        diff_switch(app);
}

bool diff_draw_other(struct app *app, struct surface surface, bool interactive) {
    struct app *other = app_other(app);
    struct pane_layout panes = other ? pane_layout_for(other, surface, interactive)
                                     : (struct pane_layout){.is_hidden = true};
    if (panes.is_hidden)
        return true;
    /* The other run borrows this one's display. */
    struct display own = other->display;
    other->display = app->display;
    other->cancel = app->cancel;
    struct view view = interactive ? other->view : view_on_screen(other);
    view.chart.focused = false;
    app_arrange(other, &view, panes, interactive);
    bool drawn = draw_pane_layout(other, &view, panes, interactive);
    other->cancel = NULL;
    app->display = other->display;
    other->display = own;
    return drawn;
}

bool diff_go_to_others_row(struct app *app) {
    struct app *other = app_other(app);
    if (!other || !app->view.chart.type->report->compares)
        return false;
    const struct stored_row *own = pane_selected_row(app);
    if (!own || own->target.kind != TARGET_NONE)
        return false;
    other->cancel = app->cancel;
    const struct stored_row *row = pane_selected_row(other);
    other->cancel = NULL;
    if (!row || row->target.kind == TARGET_NONE)
        return false;
    struct target target = row->target;
    diff_switch(app);
    struct error error;
    if (!go_to_target(other, target, &error))
        app_warn(other, error.message);
    app_settle(other);
    return true;
}

/* A run that needs less than half leaves the rest to one that needs more. */
int diff_upper_lines(const struct diff_view *diff, int lines) {
    int upper = diff->lines_needed[0];
    int lower = diff->lines_needed[1];
    if (upper + lower <= lines)
        return upper + (lines - upper - lower) / 2;
    return upper < lower ? SMALLER(upper, lines / 2) : LARGER(lines - lower, lines / 2);
}

struct report_request app_comparison(const struct app *app) {
    const struct timeline *timeline = app->timeline;
    return (struct report_request){.trace = app->trace,
                                   .selection = &timeline->pairing.compared,
                                   .other = timeline->counterpart};
}

void diff_gather_warnings(struct app *app) {
    if (!app->diff)
        return;
    buffer *first = &app->diff->apps[0]->warnings;
    struct app *second = app->diff->apps[1];
    for (const char *rest = buffer_text(&second->warnings), *end; (end = strchr(rest, '\n'));
         rest = end + 1) {
        char *line = string_format("%.*s\n", (int)(end - rest), rest);
        if (!strstr(buffer_text(first), line))
            buffer_format(first, "%s: %s", second->path, line);
        free(line);
    }
    buffer_clear(&second->warnings);
}
