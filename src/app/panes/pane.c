/* What keys and the mouse do in the chart. */
#include "app/diff_view.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"

const struct stored_row *pane_selected_row(struct app *app) {
    if (!app->view.chart.type)
        return NULL;
    struct chart_scene scene = app_scene(app, &app->view, app_pane_layout(app), true);
    return chart_update(&scene) ? chart_selected_row(&app->chart, &app->view) : NULL;
}

bool pane_has_focus(const struct app *app) {
    return app->view.chart.type && (app->view.chart.focused || app_placement(app) == PLACE_FULL);
}

bool command_focus(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!chart->type)
        return !switch_value(args->text, false) || open_view(app, "profile", args->error);
    chart->focused = switch_value(args->text, pane_has_focus(app));
    if (!chart->focused && !app->scripted)
        pane_uncover_timeline(app);
    return true;
}

void pane_uncover_timeline(struct app *app) {
    struct chart_view *chart = &app->view.chart;
    chart->focused = false;
    if (app_placement(app) == PLACE_FULL)
        chart->placement = PLACE_AUTO;
    if (app_placement(app) == PLACE_FULL) /* There is no room for both. */
        *chart = (struct chart_view){0};
}

void pane_open(struct app *app, const struct chart_type *type) {
    char *line = string_format("view %s", type->name);
    if (type != app->view.chart.type)
        app_run_typed(app, line);
    free(line);
    app->view.chart.focused = app->view.chart.type != NULL;
}

/* Opens the next or the previous tab, and wraps around at the ends. */
static bool move_tab(struct app *app, enum direction direction, struct error *error) {
    const struct chart_type *open = app->view.chart.type;
    struct tabs tabs = topic_tabs(open->topic, chart_contents(&app->chart, app->timeline), open);
    if (tabs.count < 2)
        return fail(error, "this chart has no other tab; V has a menu of all");
    size_t place = tabs_find(&tabs, open) + (direction == FORWARD ? 1 : tabs.count - 1);
    if (!open_view(app, tabs.types[place % tabs.count]->name, error))
        return false;
    app->view.chart.focused = true;
    return true;
}

static void move_selection(struct app *app, int64_t distance) {
    const struct stored_row *row = pane_selected_row(app);
    if (row)
        app->view.chart.row = (uint32_t)CLAMP(row - app->chart.table.rows.items + distance, 0,
                                              (int64_t)app->chart.table.rows.count - 1);
}

/* Sorts by the next or the previous column. Past either end comes the report's own order. */
static void move_order(struct app *app, int direction) {
    if (!pane_selected_row(app))
        return;
    const struct table *table = &app->chart.table;
    int count = (int)table->schema.column_count;
    int column = table->order.column != NONE ? (int)table->order.column
                 : direction > 0             ? -1
                                             : count;
    do
        column += direction;
    while (column >= 0 && column < count && !table_shows_column(table, (size_t)column));
    app->view.chart.order[0] = '\0';
    app->view.chart.row = 0;
    if (column >= 0 && column < count)
        order_by_column(app, (uint32_t)column);
}

static void follow_arrow(struct app *app, enum arrow arrow) {
    if ((arrow == ARROW_LEFT || arrow == ARROW_RIGHT) && chart_shows_order(&app->view.chart))
        move_order(app, arrow == ARROW_LEFT ? -1 : 1);
    else if (pane_selected_row(app))
        app->view.chart.row = chart_step(&app->chart, &app->view, arrow);
}

static bool go_to_selected_row(struct app *app, struct error *error) {
    if (diff_go_to_others_row(app))
        return true;
    const struct stored_row *row = pane_selected_row(app);
    return row ? go_to_target(app, row->target, error) : fail(error, "the chart has no rows");
}

bool pane_run_command(struct app *app, command_function *run, const struct command_args *args) {
    const struct chart_view *chart = &app->view.chart;
    int64_t sign = args->direction == FORWARD ? 1 : -1;
    if (run == command_caller || run == command_callee)
        return move_tab(app, args->direction, args->error);
    if (run == command_inspect)
        return go_to_selected_row(app, args->error);
    /* In a counter's plot, left and right move the cursor: its rows do not lie along the axis. */
    if (run == command_sideways &&
        (chart_shows_table(chart) || !chart->type->report->takes_measure))
        follow_arrow(app, sign < 0 ? ARROW_LEFT : ARROW_RIGHT);
    else if (run == command_row)
        follow_arrow(app, sign < 0 ? ARROW_UP : ARROW_DOWN);
    else if (run == command_page)
        move_selection(app, sign * LARGER(app->chart.page, 1));
    else if (run == command_end_row)
        move_selection(app, sign * NONE);
    else
        return run(app, args);
    return true;
}

static bool area_holds(struct area area, int x, int y) {
    return x >= area.x && x < area.x + area.width && y >= area.y && y < area.y + area.height;
}

static bool click_tab(struct app *app, int x, int y) {
    for (size_t i = 0; i < app->chart.tabs.count; i++) {
        if (area_holds(app->chart.tab_areas[i], x, y)) {
            pane_open(app, app->chart.tabs.types[i]);
            return true;
        }
    }
    return false;
}

/* A heading sorts; a row is selected, and gone to if it was already. */
static void click_table(struct app *app, int x, int y, bool had_focus) {
    const struct chart *chart = &app->chart;
    if (area_holds(chart->rows_area, x, y)) {
        uint32_t row = chart->first_row + (uint32_t)((y - chart->rows_area.y) / chart->row_height);
        if (had_focus && row == app->view.chart.row)
            app_run_typed(app, "inspect");
        app->view.chart.row = row;
    } else if (area_holds(chart->rows_area, x, y + chart->row_height) && pane_selected_row(app)) {
        uint32_t column = 0;
        while (column < chart->table.schema.column_count && chart->column_ends[column] <= x)
            column++;
        if (column < chart->table.schema.column_count)
            order_by_column(app, column);
    }
}

bool pane_handle_mouse(struct app *app, const struct input *input) {
    int y = input->row * app->timeline->layout.surface.line_height;
    bool had_focus = pane_has_focus(app);
    if (!app->view.chart.type || app->mouse.dragging)
        return false;
    bool is_inside = area_holds(app->chart.area, input->column, y);
    if (input->kind == INPUT_PRESS)
        app->view.chart.focused = is_inside;
    if (is_inside && input->kind == INPUT_PRESS && !click_tab(app, input->column, y))
        click_table(app, input->column, y, had_focus);
    else if (is_inside && (input->kind == INPUT_WHEEL_UP || input->kind == INPUT_WHEEL_DOWN))
        move_selection(app, input->kind == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    return is_inside;
}
