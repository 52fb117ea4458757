/* The line that tells what is under the pointer. */
#include "analysis/profile/path_figures.h"
#include "app/diff_view.h"
#include "app/state.h"
#include "base/text/names.h"
#include "base/text/text.h"

/* The run whose axis or lanes a cell is in, or NULL. */
static struct app *run_at(struct app *app, int column, int row) {
    struct app *const runs[] = {app, app_other(app)};
    if (app->mode != MODE_TIMELINE || app_is_too_small(app))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(runs) && runs[i]; i++) {
        const struct layout *layout = &runs[i]->timeline->layout;
        int y = row * layout->surface.line_height;
        if (app_placement(runs[i]) != PLACE_FULL && y >= layout->axis_y &&
            y < layout->plot.y + layout->plot.height && column >= 0 &&
            column < layout->plot.x + layout->plot.width)
            return runs[i];
    }
    return NULL;
}

bool app_hover(struct app *app, int column, int row) {
    app = app_active(app);
    if (app->mode == MODE_MENU)
        return menu_point(app, column, row);
    struct mouse *mouse = &app->mouse;
    bool was_shown = mouse->hovering || mouse->dragging;
    bool has_moved = column != mouse->hover_column || row != mouse->hover_row;
    mouse_end_drag(app);
    mouse->hovering = run_at(app, column, row) != NULL;
    mouse->hover_column = column;
    mouse->hover_row = row;
    return was_shown != mouse->hovering || (mouse->hovering && has_moved);
}

static void write_time(struct pen *pen, const struct app *app, ticks time) {
    pen_write(pen, ROLE_DIM, "%s s  ", instant_of(app, time, false).text);
}

/* In a narrow line the name is shortened, so that the length still fits. */
static void write_call(struct pen *pen, struct app *app) {
    struct call call;
    if (!need_call(app, &call, &(struct error){0})) {
        pen_write(pen, ROLE_DIM, trace_is_loaded(app->trace) ? "no call" : "no call loaded");
        return;
    }
    struct short_text length = length_of(app, range_length(call.span));
    buffer name = {0};
    name_fit(region_of_path(app->trace, call.path)->short_name,
             pen->right - pen->x - text_width(length.text) - 2, &name);
    pen_write(pen, ROLE_TEXT, "%s", buffer_text(&name))->bold = true;
    pen_write(pen, ROLE_TEXT, "  %s", length.text);
    array_free(&name);
}

/* Describes what a click would select, by moving the cursor there and back. */
static void write_cell(struct pen *pen, struct app *app, uint32_t band, int column, int row) {
    const struct layout *layout = &app->timeline->layout;
    struct spot cursor = app->view.cursor;
    go_to_cell(app, band, layout_bin_at(layout, column));
    buffer name = {0};
    lane_name(app_definitions(app), app->view.cursor.lane, &name);
    pen_write(pen, ROLE_ACCENT, "%s  ", buffer_text(&name));
    array_free(&name);
    if (column >= layout->plot.x) {
        write_time(pen, app, app->view.cursor.time);
        write_call(pen, app);
    } else if (mouse_arrow_command(app, column, row)) {
        pen_write(pen, ROLE_DIM, "a click on the arrow folds or unfolds");
    }
    app->view.cursor = cursor;
}

static bool draw_line(struct app *app, struct app *run, int column, int row) {
    const struct layout *layout = &run->timeline->layout;
    uint32_t band = mouse_band_on(run, row);
    if (band == NONE && column < layout->plot.x)
        return false;
    bool has_notice = app->notice.count > 0 && !app->notice_is_unasked;
    struct pen pen = cleared_line(app, app->size.rows - 1 - has_notice);
    pen_write(&pen, ROLE_DIM, "pointer: %s", !app->diff ? "" : app_is_second(run) ? "B " : "A ");
    if (band != NONE) {
        write_cell(&pen, run, band, column, row);
    } else {
        struct range cell = bins_range(&layout->bins, layout_bin_at(layout, column));
        write_time(&pen, run, cell.begin + range_length(cell) / 2);
        if (row * layout->surface.line_height == layout->axis_y)
            pen_write(&pen, ROLE_DIM, "drag the axis to pan");
    }
    return !has_notice;
}

bool hover_draw(struct app *app) {
    const struct mouse *mouse = &app->mouse;
    struct app *run = mouse->hovering ? run_at(app, mouse->hover_column, mouse->hover_row) : NULL;
    if (!run)
        return false;
    const cancel_token *own = run->cancel;
    run->cancel = app->cancel;
    bool has_bottom_line = draw_line(app, run, mouse->hover_column, mouse->hover_row);
    run->cancel = own;
    return has_bottom_line;
}
