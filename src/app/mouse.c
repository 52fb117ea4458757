#include "app/mouse.h"

#include "app/diff_view.h"
#include "base/text/text.h"

enum { WHEEL_PAN_FRACTION = 10, ARROW_COLUMNS = 2 };

/* Moves a window by a fraction of `length`. The cursor stays where it is while that is in sight. */
static void pan_from(struct app *app, struct range from, int64_t numerator, int denominator,
                     ticks length) {
    uint128 scaled = (uint128)length * (uint64_t)llabs(numerator) / (unsigned)denominator;
    ticks distance = (ticks)CLAMP(scaled, numerator != 0, UINT64_MAX - from.end);
    if (app->view.whole && numerator != 0)
        app_notify(app, "the whole run is shown; zoom in to pan");
    show_shifted(app, from, numerator > 0 ? FORWARD : BACKWARD, distance);
    struct range window = app->view.selection.window;
    struct spot *cursor = &app->view.cursor;
    if (!range_holds(window, cursor->time))
        *cursor = spot_at(CLAMP(cursor->time, window.begin, window.end - 1), cursor->lane);
}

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
        app->view.cursor = spot_at(anchor, app->view.cursor.lane);
}

/* A line may hold two bands. If the lower one has an odd lane, the label names that. */
uint32_t mouse_band(struct app *app, int row) {
    const struct layout *layout = &app->timeline->layout;
    int y = row * layout->surface.line_height;
    if (y < layout->plot.y || y >= layout->plot.y + layout->plot.height)
        return NONE;
    uint32_t upper = layout_band_at(layout, y);
    uint32_t lower = layout_band_at(layout, y + 1);
    if (lower == upper || timeline_odd_lane(app->timeline, &app->view, upper, app->cancel) != NONE)
        return upper;
    return timeline_odd_lane(app->timeline, &app->view, lower, app->cancel) != NONE ? lower : upper;
}

uint32_t mouse_band_on(struct app *app, int row) {
    const struct layout *layout = &app->timeline->layout;
    uint32_t index = mouse_band(app, row);
    const struct band *band = index == NONE ? NULL : &layout->bands.items[index];
    return band && row * layout->surface.line_height < band->y + band->height ? index : NONE;
}

const char *mouse_arrow_command(struct app *app, int column, int row) {
    uint32_t index = column < ARROW_COLUMNS ? mouse_band_on(app, row) : NONE;
    if (index == NONE || timeline_odd_lane(app->timeline, &app->view, index, app->cancel) != NONE)
        return NULL;
    const struct band *band = &app->timeline->layout.bands.items[index];
    buffer label = {0};
    row_label(&app->timeline->rows, app_definitions(app), band->first_row, false, &label);
    const char *text = buffer_text(&label);
    const char *command = text_starts_with(text, "▾")   ? "fold"
                          : text_starts_with(text, "▸") ? "expand"
                                                        : NULL;
    array_free(&label);
    return command;
}

static void start_drag(struct app *app, enum gesture gesture, int column) {
    app->mouse = (struct mouse){.dragging = true,
                                .gesture = gesture,
                                .drag_start = column,
                                .drag_end = column,
                                .start_window = app->view.selection.window};
}

static void press_overview(struct app *app, int column) {
    const struct layout *layout = &app->timeline->layout;
    struct range whole = app_extent(app);
    uint128 offset = (uint128)range_length(whole) * (unsigned)(2 * (column - layout->plot.x) + 1) /
                     (unsigned)(2 * layout->plot.width);
    show_around(app, whole.begin + (ticks)SMALLER(offset, range_length(whole) - 1),
                range_length(layout->bins.window));
    start_drag(app, GESTURE_SLIDE, column);
}

static void press_label(struct app *app, const struct input *input) {
    const char *command = mouse_arrow_command(app, input->column, input->row);
    go_to_cell(app, mouse_band(app, input->row), cursor_bin(app));
    if (command)
        app_run_typed(app, command);
}

static void handle_press(struct app *app, const struct input *input) {
    const struct layout *layout = &app->timeline->layout;
    int y = input->row * layout->surface.line_height;
    bool on_label = input->column < layout->plot.x;
    if (y < layout->overview_y || y >= layout->legend_y)
        return;
    if (y == layout->overview_y) {
        if (!on_label)
            press_overview(app, input->column);
    } else if (input->kind == INPUT_GRAB) {
        start_drag(app, GESTURE_PAN, input->column);
    } else if (on_label) {
        press_label(app, input);
    } else {
        uint32_t band = mouse_band(app, input->row);
        go_to_cell(app, band, layout_bin_at(layout, input->column));
        if (input->is_double && band != NONE)
            app_run_typed(app, "zoom-call");
        else
            start_drag(app, y == layout->axis_y ? GESTURE_PAN : GESTURE_ZOOM, input->column);
    }
}

static struct range dragged_range(const struct app *app) {
    const struct layout *layout = &app->timeline->layout;
    uint32_t first = layout_bin_at(layout, SMALLER(app->mouse.drag_start, app->mouse.drag_end));
    uint32_t last = layout_bin_at(layout, LARGER(app->mouse.drag_start, app->mouse.drag_end));
    return (struct range){bins_edge(&layout->bins, first), bins_edge(&layout->bins, last + 1)};
}

static void handle_drag(struct app *app, const struct input *input) {
    struct mouse *mouse = &app->mouse;
    int64_t columns = (int64_t)input->column - mouse->drag_start;
    int width = app->timeline->layout.plot.width;
    mouse->drag_end = input->column;
    mouse->dragging = input->kind == INPUT_DRAG;
    if (mouse->gesture == GESTURE_PAN)
        pan_from(app, mouse->start_window, -columns, width, range_length(mouse->start_window));
    else if (mouse->gesture == GESTURE_SLIDE)
        pan_from(app, mouse->start_window, columns, width, range_length(app_extent(app)));
    else if (!mouse->dragging && llabs(columns) > 1) /* A slip by one cell meant a click. */
        show_window(app, dragged_range(app));
}

static void handle_in_timeline(struct app *app, const struct input *input) {
    struct range window = app->view.selection.window;
    if (input->kind == INPUT_PRESS || input->kind == INPUT_GRAB)
        handle_press(app, input);
    else if (input->kind == INPUT_WHEEL_UP || input->kind == INPUT_WHEEL_DOWN)
        handle_wheel(app, input);
    else if (input->kind == INPUT_WHEEL_LEFT || input->kind == INPUT_WHEEL_RIGHT)
        pan_from(app, window, input->kind == INPUT_WHEEL_LEFT ? -1 : 1, WHEEL_PAN_FRACTION,
                 range_length(window));
    else if (app->mouse.dragging)
        handle_drag(app, input);
}

void mouse_end_drag(struct app *app) {
    bool was_panning = mouse_is_panning(&app->mouse);
    app->mouse.dragging = false;
    if (was_panning)
        history_note(app);
}

bool mouse_handle(struct app *app, const struct input *input) {
    bool shows_timeline = app->mode == MODE_TIMELINE || app->mode == MODE_PROMPT;
    bool only_pans = input->kind == INPUT_WHEEL_LEFT || input->kind == INPUT_WHEEL_RIGHT ||
                     input->kind == INPUT_GRAB;
    app->mouse.hovering = false;
    if (input->kind != INPUT_RELEASE)
        buffer_clear(&app->notice);
    if (input->kind != INPUT_DRAG && input->kind != INPUT_RELEASE)
        mouse_end_drag(app);
    if (input->kind == INPUT_KEY || !shows_timeline)
        return only_pans;
    if (app_is_too_small(app))
        return true;
    if (!pane_handle_mouse(app, input) && app_placement(app) != PLACE_FULL)
        handle_in_timeline(app, input);
    app_settle(app);
    return true;
}

bool mouse_draw(struct app *app) {
    if (!app->mouse.dragging)
        return hover_draw(app);
    if (app->mouse.gesture != GESTURE_ZOOM || abs(app->mouse.drag_end - app->mouse.drag_start) <= 1)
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
