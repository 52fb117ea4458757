/* The keys that the bottom line offers. Declared in state.h. */
#include "app/commands/keys.h"
#include "app/state.h"
#include "base/text/text.h"

struct hint {
    const char *commands[2];
    const char *text;
    bool applies;
};

static void write_hints(const struct app *app, const struct hint *hints, size_t count,
                        struct pen pen) {
    buffer keys = {0};
    for (const struct hint *hint = hints; hint < hints + count; hint++) {
        buffer_clear(&keys);
        for (size_t i = 0; i < COUNT_OF(hint->commands) && hint->commands[i]; i++)
            buffer_add(&keys, short_key_of_command(app, hint->commands[i]));
        const char *shown = buffer_text(&keys);
        if (!hint->applies || keys.count == 0 ||
            !pen_has_room(&pen, text_width(shown) + 1 + text_width(hint->text)))
            continue;
        pen_write(&pen, ROLE_ACCENT, "%s", shown);
        pen_write(&pen, ROLE_DIM, " %s", hint->text);
        pen.x += 2;
    }
    array_free(&keys);
}

static void draw_chart_hints(const struct app *app, struct pen pen) {
    const struct chart_type *type = app->view.chart.type;
    const struct stored_row *row = chart_selected_row(&app->chart, &app->view);
    const struct hint hints[] = {
        {{"help"}, "help", true},
        {{"view"}, "charts", true},
        {{"zoom-in", "zoom-out"}, "zoom", true},
        {{"inspect"}, "go there", row != NULL},
        {{"caller", "callee"},
         "tabs",
         topic_tabs(type->topic, app->chart.contents, type).count > 1},
        {{"clear"}, "close", true},
        {{"focus"}, "timeline", true},
        {{"left", "right"}, chart_shows_order(&app->view.chart) ? "sort" : "select", row != NULL},
        {{"order"}, "reverse", row && app->chart.table.order.column != NONE},
        {{"by"}, "split", type->report->groupings != 0},
        {{"measure"}, "measure", app->chart.table.schema.measure || type->report->takes_measure},
        {{"table"}, chart_shows_table(&app->view.chart) ? "chart" : "table", type->draw != NULL},
        {{"pane"}, "move", true},
        {{"hide"}, "hide region", row && target_region(app->trace, &row->target) != NONE},
    };
    write_hints(app, hints, COUNT_OF(hints), pen);
}

/* The first three stay in their places. Then comes what goes on from the last step, and then what a
 * newcomer would want next; a narrow screen drops the last ones. */
static void draw_timeline_hints(const struct app *app, struct pen pen) {
    const struct layout *layout = &app->timeline->layout;
    bool searching = *app->view.search != '\0';
    bool has_mpi = app_definitions(app)->has_mpi;
    const struct hint hints[] = {
        {{"help"}, "help", true},
        {{"view"}, "charts", true},
        {{"zoom-in", "zoom-out"}, "zoom", true},
        {{"next-hit"}, "next", searching},
        {{"why"}, "why it waits", app->timeline->survey.waited > 0},
        {{"why-back"}, "back", app->chain.count > 0},
        {{"focus"}, "to chart", app->view.chart.type != NULL},
        {{"clear"},
         app->inspecting || app->view.chart.type ? "close" : "clear",
         searching || app->inspecting || app->view.chart.type || app->chain.count > 0 ||
             app->view.has_ruler},
        {{"unfilter"},
         "unfilter",
         app->trace != app->unfiltered || app->view.selection.ranks.count > 0},
        {{"run"}, "other run", app->diff != NULL},
        {{"whole"}, "whole run", !app->view.whole},
        {{"view findings"}, "findings", !app->view.chart.type},
        {{"quit"}, "quit", true},
        {{"fit"},
         app->view.fit ? "scroll lanes" : "all lanes",
         app->view.fit || layout->bands.count < app->timeline->rows.list.count},
        {{"skip-startup"}, "skip start-up", app->view.whole && app->timeline->headline.has_startup},
        {{"inspect"}, "inspect", !app->inspecting},
        {{"zoom-call"}, "fit call", true},
        {{"follow"}, "partner", app->call_has_partner},
        {{"next-fragment"}, "next fragment", app->task.fragments.count > 1},
        {{"search"}, "search", true},
        {{"undo"}, "undo", app->history.current > 0},
        {{"task-parent", "task-child"}, "parent, child", app->task.number != NONE},
        {{"task-creation"}, "creation", app->task.number != NONE},
        {{"together"}, app->view.apart ? "zoom together" : "zoom apart", app->diff != NULL},
        {{"longest"}, searching ? "longest" : "longest MPI", searching || has_mpi},
        {{"expand"}, "stack", true},
        {{"save"}, "PNG", true},
        {{"prompt"}, "command", true},
    };
    write_hints(app, hints, COUNT_OF(hints), pen);
}

static void draw_menu_hints(const struct app *app, struct pen pen) {
    const struct hint hints[] = {
        {{"inspect"}, "open", true},        {{"clear"}, "back", true},
        {{"up", "down"}, "question", true}, {{"left", "right"}, "chart", true},
        {{"help"}, "help", true},
    };
    write_hints(app, hints, COUNT_OF(hints), pen);
}

void hints_draw(const struct app *app, struct pen pen) {
    if (app->mode == MODE_MENU)
        draw_menu_hints(app, pen);
    else if (pane_has_focus(app))
        draw_chart_hints(app, pen);
    else
        draw_timeline_hints(app, pen);
}
