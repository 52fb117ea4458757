/* Commands that choose and arrange the rows. */
#include "app/state.h"

#include "analysis/profile/path_figures.h"
#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "filters/ranks.h"

bool command_ranks(struct app *app, const struct command_args *args) {
    struct rank_set *ranks = &app->view.selection.ranks;
    return parse_ranks(args->text, ranks, args->error) &&
           check_ranks_exist(ranks, app_definitions(app), args->error);
}

/* With arguments the set becomes what they name; without, the cursor's lane goes in or out. */
static bool change_set(struct app *app, struct id_set *set, enum id_kind kind,
                       const char *arguments, struct error *error) {
    if (*arguments)
        return parse_id_set(app_definitions(app), kind, arguments, set, error);
    return id_set_toggle(set, id_of_lane(app_definitions(app), kind, app->view.cursor.lane)) ||
           fail(error, "at most %d can be chosen one by one; `all` takes every one", ID_SET_MAX);
}

static enum row_kind cursor_row_kind(const struct app *app) {
    uint32_t row = rows_find(&app->timeline->rows, app->view.cursor);
    return row == NONE ? ROW_LANE : app->timeline->rows.list.items[row].kind;
}

static bool toggle_stack(struct app *app, struct error *error) {
    struct expansion *expansion = &app->view.expansion;
    uint32_t lane = app->view.cursor.lane;
    struct spot outermost = {.lane = lane, .depth = 1};
    bool is_open =
        rows_find(&app->timeline->rows, outermost) != app->timeline->rows.row_of_lane[lane];
    bool fits = id_set_holds(&expansion->opened, lane) != is_open ||
                id_set_toggle(&expansion->opened, lane);
    if (!expansion->is_manual && id_set_holds(&expansion->closed, lane) != is_open)
        fits &= id_set_toggle(&expansion->closed, lane);
    return fits ||
           fail(error, "at most %d can be chosen one by one; `all` takes every one", ID_SET_MAX);
}

bool command_expand(struct app *app, const struct command_args *args) {
    if (!*args->text && cursor_row_kind(app) == ROW_FOLDED_NODE)
        return command_fold_node(app, args);
    if (!*args->text && cursor_row_kind(app) == ROW_FOLDED_RANK)
        return command_fold(app, args);
    return *args->text ? parse_expansion(app_definitions(app), args->text, &app->view.expansion,
                                         args->error)
                       : toggle_stack(app, args->error);
}

bool command_fold(struct app *app, const struct command_args *args) {
    if (!*args->text && cursor_row_kind(app) == ROW_FOLDED_NODE)
        return command_fold_node(app, args);
    return change_set(app, &app->view.folded_ranks, IDS_OF_RANKS, args->text, args->error);
}

bool command_fold_node(struct app *app, const struct command_args *args) {
    return change_set(app, &app->view.folded_nodes, IDS_OF_NODES, args->text, args->error);
}

bool command_pin(struct app *app, const struct command_args *args) {
    return change_set(app, &app->view.pinned_lanes, IDS_OF_LANES, args->text, args->error);
}

bool command_sort(struct app *app, const struct command_args *args) {
    char *sort = app->view.sort;
    app->view.first_row = 0;
    if (is_word(args->text, "off") || (!*args->text && *sort)) {
        *sort = '\0';
        return true;
    }
    struct call call;
    if (!*args->text && !need_call(app, &call, args->error))
        return false;
    snprintf(sort, PATTERN_SIZE, "%s",
             *args->text ? args->text : region_of_path(app->trace, call.path)->name);
    struct region_matches matches;
    bool found = match_named_regions(app_definitions(app), sort, &matches, args->error);
    matches_free(&matches);
    if (!found || app->scripted)
        return found;
    app_settle(app);
    app->view.first_row = 0;
    move_rows(app, BACKWARD, NONE);
    return true;
}

bool command_fit(struct app *app, const struct command_args *args) {
    app->view.fit = switch_value(args->text, app->view.fit);
    return true;
}

bool command_lines(struct app *app, const struct command_args *args) {
    static const char *const meanings[SHOW_MODES] = {"where they can be told apart", "always",
                                                     "never"};
    app->view.lines =
        (enum show_mode)(*args->text ? args->choice : (app->view.lines + 1) % SHOW_MODES);
    app_notify(app, "message lines: %s", meanings[app->view.lines]);
    return true;
}
