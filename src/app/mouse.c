#include "app/mouse.h"

#include "app/state.h"

static void handle_wheel(struct app *app, const struct input *input) {
    const struct layout *layout = &app->timeline->layout;
    bool up = input->kind == INPUT_WHEEL_UP;
    if (input->column < layout->plot.x) {
        for (int i = 0; i < WHEEL_ROWS; i++)
            app_run_typed(app, up ? "up" : "down");
        return;
    }
    struct range cell = bins_range(&layout->bins, layout_bin_at(layout, input->column));
    ticks anchor = cell.begin + range_length(cell) / 2;
    zoom_at(app, anchor, up);
    if (!range_holds(app->view.selection.window, app->view.cursor.time))
        app->view.cursor = (struct spot){anchor, NO_POSITION, app->view.cursor.lane, INNERMOST};
}

/* A line may hold two bands. If the lower one has an odd lane, the label names that. */
static uint32_t clicked_band(struct app *app, int y) {
    uint32_t upper = layout_band_at(&app->timeline->layout, y);
    uint32_t lower = layout_band_at(&app->timeline->layout, y + 1);
    if (lower == upper || timeline_odd_lane(app->timeline, &app->view, upper, app->cancel) != NONE)
        return upper;
    return timeline_odd_lane(app->timeline, &app->view, lower, app->cancel) != NONE ? lower : upper;
}

static void handle_press(struct app *app, const struct input *input) {
    const struct layout *layout = &app->timeline->layout;
    int y = input->row * layout->surface.line_height;
    if (y == layout->overview_y && input->column >= layout->plot.x) {
        struct range whole = trace_range(app->trace);
        uint128 offset = (uint128)range_length(whole) *
                         (unsigned)(2 * (input->column - layout->plot.x) + 1) /
                         (unsigned)(2 * layout->plot.width);
        show_around(app, whole.begin + (ticks)SMALLER(offset, range_length(whole) - 1),
                    range_length(layout->bins.window));
    } else if (y > layout->overview_y && y < layout->legend_y) {
        bool on_label = input->column < layout->plot.x;
        bool on_lanes = y >= layout->plot.y && y < layout->plot.y + layout->plot.height;
        go_to_cell(app, on_lanes ? clicked_band(app, y) : NONE,
                   on_label ? bins_find(&layout->bins, app->view.cursor.time)
                            : layout_bin_at(layout, input->column));
        app->mouse.dragging = !on_label;
        app->mouse.drag_start = app->mouse.drag_end = input->column;
    }
}

static struct range dragged_range(const struct app *app) {
    const struct layout *layout = &app->timeline->layout;
    uint32_t first = layout_bin_at(layout, SMALLER(app->mouse.drag_start, app->mouse.drag_end));
    uint32_t last = layout_bin_at(layout, LARGER(app->mouse.drag_start, app->mouse.drag_end));
    return (struct range){bins_edge(&layout->bins, first), bins_edge(&layout->bins, last + 1)};
}

static void handle_mouse(struct app *app, const struct input *input) {
    if (app_is_too_small(app))
        return;
    if (pane_handle_mouse(app, input) || app_placement(app) == PLACE_FULL) {
        app_settle(app);
        return;
    }
    if (input->kind == INPUT_PRESS) {
        handle_press(app, input);
    } else if (input->kind == INPUT_WHEEL_UP || input->kind == INPUT_WHEEL_DOWN) {
        handle_wheel(app, input);
    } else if (app->mouse.dragging) {
        app->mouse.drag_end = input->column;
        app->mouse.dragging = input->kind == INPUT_DRAG;
        /* A hand that slips by one cell meant a click. */
        if (input->kind == INPUT_RELEASE && abs(app->mouse.drag_end - app->mouse.drag_start) > 1)
            show_window(app, dragged_range(app));
    }
    app_settle(app);
}

bool mouse_handle(struct app *app, const struct input *input) {
    if (input->kind != INPUT_RELEASE)
        buffer_clear(&app->notice);
    if (input->kind != INPUT_DRAG && input->kind != INPUT_RELEASE)
        app->mouse.dragging = false; /* A release outside the window is never reported. */
    if (input->kind == INPUT_KEY || app->mode == MODE_HELP)
        return false;
    handle_mouse(app, input);
    return true;
}

bool mouse_draw(struct app *app) {
    if (!app->mouse.dragging || abs(app->mouse.drag_end - app->mouse.drag_start) <= 1)
        return false;
    const struct layout *layout = &app->timeline->layout;
    int left = LARGER(SMALLER(app->mouse.drag_start, app->mouse.drag_end), layout->plot.x);
    int right = LARGER(app->mouse.drag_start, app->mouse.drag_end);
    display_add(&app->display, ITEM_BOX, (struct area){left, layout->axis_y, right - left + 1, 2},
                paint_of(ROLE_ACCENT));
    struct pen pen = cleared_line(app, app->size.rows - 1);
    pen_write(&pen, ROLE_TEXT, "let go to zoom to these %s",
              length_of(app, range_length(dragged_range(app))).text);
    return true;
}
