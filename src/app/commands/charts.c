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

/* A script may name its chart later, but without arguments a command steps on from the present one.
 */
static bool need_chart(const struct app *app, const char *arguments, struct error *error) {
    return (app->scripted && *arguments) || app->view.chart.type ||
           fail(error, "no chart is open; V has a menu of them");
}

static bool finish_change(struct app *app, struct error *error) {
    app->view.chart.row = app->scripted ? app->view.chart.row : 0;
    return app->scripted || (app_check_chart(app, error) && app_check_subject(app, error));
}

static void set_word(char *field, size_t size, const char *arguments) {
    snprintf(field, size, "%s", is_word(arguments, "off") ? "" : arguments);
}

bool command_view(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!*arguments && app->scripted)
        return fail(error, "view needs NAME");
    if (!*arguments) {
        menu_open(app);
        return true;
    }
    const struct chart_type *type = NULL;
    if (!chart_type_find(arguments, &type, error))
        return false;
    struct chart_view opened = {.type = type, .placement = chart->placement};
    if (app->scripted) {
        opened = *chart;
        opened.type = type;
    } else if (type && (type->report == &callers_report || type->report == &producers_report)) {
        const char *name = selected_region_name(app, error);
        set_word(opened.subject, sizeof opened.subject,
                 name && strlen(name) < PATTERN_SIZE ? name : "");
    } else if (type && chart->type && type->report == chart->type->report) {
        memcpy(opened.subject, chart->subject, sizeof opened.subject);
    }
    opened.focused = type && (!type->follows_axis || opened.placement == PLACE_FULL);
    *chart = opened;
    app->chart.first_row = 0;
    return finish_change(app, error);
}

bool command_pane(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, arguments, error))
        return false;
    enum placement now = app_placement(app);
    enum placement next = now == PLACE_FULL ? PLACE_BELOW : now + 1;
    if (!*arguments && next == PLACE_BESIDE && !pane_fits_beside(app, app_surface(app)))
        next = PLACE_FULL;
    chart->placement = *arguments ? (enum placement)choice_of("pane", arguments) : next;
    chart->focused |= chart->placement == PLACE_FULL;
    return true;
}

bool command_table(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, arguments, error))
        return false;
    chart->as_table = switch_value(arguments, chart->type && chart_shows_table(chart));
    if (app->scripted || chart->as_table)
        return true;
    if (!chart->type->draw)
        return fail(error, "%s is always a table", chart->type->name);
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
bool command_by(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, arguments, error))
        return false;
    if (!*arguments && !chart->type->report->groupings)
        return fail(error, "the rows of %s cannot be split", chart->type->name);
    chart->group_by = *arguments ? (enum group_by)choice_of("by", arguments) : next_group_by(chart);
    if (!app->scripted && !app_check_chart(app, error))
        chart->order[0] = chart->measure[0] = '\0';
    return finish_change(app, error);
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

/* Without arguments, it reverses the order. */
bool command_order(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, arguments, error))
        return false;
    if (*arguments) {
        set_word(chart->order, sizeof chart->order, arguments);
        return finish_change(app, error);
    }
    if (!pane_selected_row(app) || app->chart.table.order.column == NONE)
        return fail(error, "no column is sorted by; Left and Right choose one");
    order_by_column(app, app->chart.table.order.column);
    return true;
}

static bool choose_next_measure(struct app *app, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (chart->type->report->takes_measure) {
        const char *next = !*chart->measure                   ? "value"
                           : is_word(chart->measure, "value") ? "rate"
                                                              : "";
        set_word(chart->measure, sizeof chart->measure, next);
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
    set_word(chart->measure, sizeof chart->measure, schema.columns[column].name);
    return true;
}

bool command_measure(struct app *app, const char *arguments, struct error *error) {
    struct chart_view *chart = &app->view.chart;
    if (!need_chart(app, arguments, error))
        return false;
    if (!*arguments)
        return choose_next_measure(app, error);
    set_word(chart->measure, sizeof chart->measure, arguments);
    return finish_change(app, error);
}

static bool read_count(const char *arguments, uint32_t most, uint32_t *count, struct error *error) {
    uint32_t numbers[2];
    if (strchr(arguments, ':') || !parse_numbers(arguments, numbers, error))
        return fail(error, "'%s' is not a whole number", arguments);
    *count = numbers[0];
    return *count <= most || fail(error, "it can be at most %u", most);
}

bool command_top(struct app *app, const char *arguments, struct error *error) {
    return need_chart(app, arguments, error) &&
           read_count(arguments, NONE, &app->view.chart.top, error);
}

bool command_bins(struct app *app, const char *arguments, struct error *error) {
    return need_chart(app, arguments, error) &&
           read_count(arguments, MOST_BINS, &app->view.chart.bins, error);
}

bool command_threshold(struct app *app, const char *arguments, struct error *error) {
    if (!need_chart(app, arguments, error))
        return false;
    set_word(app->view.chart.threshold, sizeof app->view.chart.threshold, arguments);
    return finish_change(app, error);
}

/* The second number is how far the chart is scrolled. */
bool command_select(struct app *app, const char *arguments, struct error *error) {
    uint32_t numbers[2];
    if (!need_chart(app, arguments, error) || !parse_numbers(arguments, numbers, error))
        return false;
    app->view.chart.row = numbers[0];
    app->chart.first_row = numbers[1];
    return true;
}

/* Given without a chart that suits it, it opens `usual`. */
static bool set_subject(struct app *app, const char *arguments, const char *usual, bool suits,
                        struct error *error) {
    bool opens = !is_word(arguments, "off") && (app->scripted ? !app->view.chart.type : !suits);
    if (opens && !command_view(app, usual, error))
        return false;
    set_word(app->view.chart.subject, sizeof app->view.chart.subject, arguments);
    return finish_change(app, error);
}

bool command_region(struct app *app, const char *arguments, struct error *error) {
    const struct chart_type *type = app->view.chart.type;
    return set_subject(app, arguments, "calls", type && type->report->check == check_region_subject,
                       error);
}

bool command_counter(struct app *app, const char *arguments, struct error *error) {
    const struct chart_type *type = app->view.chart.type;
    return set_subject(app, arguments, "counters", type && type->report->takes_measure, error);
}
