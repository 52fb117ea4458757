/* Commands that open a chart and choose its rows. Options may come in any order, so those from a
 * script are checked together, by app_check_chart. */
#include "app/diff_view.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"

#include <string.h>

bool app_check_chart(const struct app *app, struct error *error) {
    app = app_active_const(app);
    const struct chart_view *chart = &app->view.chart;
    if (chart->type && chart->type->report->compares && !app->diff)
        return fail(error, "%s is for two runs, as in: tview A B", chart->type->name);
    if (chart->type)
        return chart_check(&app->view, app->trace, error);
    if (*chart->threshold)
        return fail(error, "--threshold is for data flow: add --view dataflow");
    bool shapes_rows = chart->group_by != GROUP_BY_NONE || *chart->order || *chart->measure ||
                       chart->top || chart->bins;
    return !shapes_rows || fail(error, "--by, --order, --measure, --top and --bins are for `tview "
                                       "report`, or for a chart: add --view NAME");
}

bool app_check_subject(const struct app *app, struct error *error) {
    app = app_active_const(app);
    const struct chart_type *type = app->view.chart.type;
    struct report_request request = view_request(&app->view, app->trace);
    return !type || !type->report->check || type->report->check(&request, error);
}

/* A script may name its chart later. But a command without arguments cycles the open chart's
 * setting, so it always needs one. */
static bool need_chart(const struct app *app, const struct command_args *args) {
    return (app->scripted && *args->text) || app->view.chart.type ||
           fail(args->error, "no chart is open; V has a menu of them");
}

static bool finish_change(struct app *app, struct error *error) {
    app->view.chart.row = app->scripted ? app->view.chart.row : 0;
    return app->scripted || (app_check_chart(app, error) && app_check_subject(app, error));
}

bool command_view(struct app *app, const struct command_args *args) {
    if (!*args->text && app->scripted)
        return fail(args->error, "view needs NAME");
    if (!*args->text) {
        menu_open(app);
        return true;
    }
    return open_view(app, args->text, args->error);
}

bool open_view(struct app *app, const char *name, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    const struct chart_type *type = NULL;
    if (!chart_type_find(name, &type, error))
        return false;
    struct chart_view opened = {.type = type, .placement = chart->placement};
    if (app->scripted) {
        opened = *chart;
        opened.type = type;
    } else if (type && (type->report == &callers_report || type->report == &producers_report)) {
        const char *region = selected_region_name(app, error);
        set_or_clear(opened.subject, sizeof opened.subject,
                     region && strlen(region) < PATTERN_SIZE ? region : "");
    } else if (type && chart->type && type->report == chart->type->report) {
        memcpy(opened.subject, chart->subject, sizeof opened.subject);
    }
    opened.focused = type && (!type->follows_axis || opened.placement == PLACE_FULL);
    *chart = opened;
    app->chart.first_row = 0;
    return finish_change(app, error);
}

bool command_pane(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, args))
        return false;
    enum placement now = app_placement(app);
    enum placement next = now == PLACE_FULL ? PLACE_BELOW : now + 1;
    if (!*args->text && next == PLACE_BESIDE && !pane_fits_beside(app, app_surface(app)))
        next = PLACE_FULL;
    chart->placement = *args->text ? (enum placement)args->choice : next;
    chart->focused |= chart->placement == PLACE_FULL;
    return true;
}

bool command_table(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, args))
        return false;
    chart->as_table = switch_value(args->text, chart->type && chart_shows_table(chart));
    if (app->scripted || chart->as_table)
        return true;
    if (!chart->type->draw)
        return fail(args->error, "%s is always a table", chart->type->name);
    if (chart_shows_table(chart)) {
        chart->order[0] = '\0';
        chart->group_by = GROUP_BY_NONE;
    }
    return true;
}

static enum group_by next_group_by(const struct chart_view *chart) {
    enum group_by now = chart->group_by == GROUP_BY_NONE ? chart->type->group_by : chart->group_by;
    do
        now = (now + 1) % GROUPINGS;
    while (!(chart->type->report->groupings & GROUP_BY_BIT(now)) && now != chart->type->group_by);
    return now;
}

/* The new rows may lack the column that was sorted by or drawn. */
bool command_by(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, args))
        return false;
    if (!*args->text && !chart->type->report->groupings)
        return fail(args->error, "the rows of %s cannot be split", chart->type->name);
    chart->group_by = *args->text ? (enum group_by)args->choice : next_group_by(chart);
    if (!app->scripted && !app_check_chart(app, args->error))
        chart->order[0] = chart->measure[0] = '\0';
    return finish_change(app, args->error);
}

void order_by_column(struct app *app, uint32_t column) {
    const struct table *table = &app->chart.table;
    struct chart_view *chart = &app->view.chart;
    const struct table_column *about = &table->schema.columns[column];
    bool reverses =
        column == table->order.column && table->order.descending == column_is_amount(about);
    snprintf(chart->order, sizeof chart->order, "%s%s", about->name,
             !reverses                 ? ""
             : table->order.descending ? ":asc"
                                       : ":desc");
    chart->row = 0;
}

/* Without arguments, `order` reverses the order. */
bool command_order(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, args))
        return false;
    if (*args->text) {
        set_or_clear(chart->order, sizeof chart->order, args->text);
        return finish_change(app, args->error);
    }
    if (!pane_selected_row(app) || app->chart.table.order.column == NONE)
        return fail(args->error, "no column is sorted by; Left and Right choose one");
    order_by_column(app, app->chart.table.order.column);
    return true;
}

static bool choose_next_measure(struct app *app, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (chart->type->report->takes_measure) {
        const char *next = !*chart->measure                   ? "value"
                           : is_word(chart->measure, "value") ? "rate"
                                                              : "";
        set_or_clear(chart->measure, sizeof chart->measure, next);
        app_notify(app, "counters as %s", *next ? next : "their modes suggest");
        return true;
    }
    struct table_schema schema = chart_schema(&app->view, app->trace);
    uint32_t column = chart_measure(chart, &schema);
    if (column == NONE && chart->type->report != &gpu_report)
        return fail(error, "%s has nothing else to draw", chart->type->name);
    do
        column = (column + 1) % (uint32_t)schema.column_count;
    while (!column_is_amount(&schema.columns[column]));
    set_or_clear(chart->measure, sizeof chart->measure, schema.columns[column].name);
    return true;
}

bool command_measure(struct app *app, const struct command_args *args) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, args))
        return false;
    if (!*args->text)
        return choose_next_measure(app, args->error);
    set_or_clear(chart->measure, sizeof chart->measure, args->text);
    return finish_change(app, args->error);
}

static bool set_count(struct app *app, const struct command_args *args, uint32_t most,
                      uint32_t *count) {
    if (!need_chart(app, args))
        return false;
    if (strchr(args->text, ':'))
        return fail(args->error, "'%s' is not a whole number", args->text);
    *count = args->numbers[0];
    return *count <= most || fail(args->error, "it can be at most %u", most);
}

bool command_top(struct app *app, const struct command_args *args) {
    return set_count(app, args, NONE, &app->view.chart.top);
}

bool command_bins(struct app *app, const struct command_args *args) {
    return set_count(app, args, MOST_BINS, &app->view.chart.bins);
}

bool command_threshold(struct app *app, const struct command_args *args) {
    if (!need_chart(app, args))
        return false;
    set_or_clear(app->view.chart.threshold, sizeof app->view.chart.threshold, args->text);
    return finish_change(app, args->error);
}

/* The second number is how far the chart is scrolled. */
bool command_select(struct app *app, const struct command_args *args) {
    if (!need_chart(app, args))
        return false;
    app->view.chart.row = args->numbers[0];
    app->chart.first_row = args->numbers[1];
    return true;
}

/* Sets the region or counter. If the open chart takes none, it first opens the chart `usual`. */
static bool set_subject(struct app *app, const char *arguments, const char *usual, bool suits,
                        struct error *error) {
    bool opens = !is_word(arguments, "off") && (app->scripted ? !app->view.chart.type : !suits);
    if (opens && !open_view(app, usual, error))
        return false;
    set_or_clear(app->view.chart.subject, sizeof app->view.chart.subject, arguments);
    return finish_change(app, error);
}

bool command_region(struct app *app, const struct command_args *args) {
    const struct chart_type *type = app->view.chart.type;
    return set_subject(app, args->text, "calls",
                       type && type->report->check == check_region_subject, args->error);
}

bool command_counter(struct app *app, const struct command_args *args) {
    const struct chart_type *type = app->view.chart.type;
    return set_subject(app, args->text, "counters", type && type->report->takes_measure,
                       args->error);
}
