/* Runs commands, wherever they come from. */
#include "app/diff_view.h"

#include "app/commands/actions.h"

static bool run(struct app *app, const struct command *command, const char *arguments,
                struct error *error) {
    if (!command_check(command, arguments, error))
        return false;
    struct view before = app->view;
    size_t place_in_history = app->history.current;
    struct spot follow_from = app->follow_from;
    struct spot follow_to = app->follow_to;
    bool goes_to_pane = !app->scripted && pane_has_focus(app) && pane_takes_command(app, command);
    bool success = !cancelled(app->cancel) && (goes_to_pane ? pane_run_command(app, command, error)
                                                            : command->run(app, arguments, error));
    if (success && command->flags & SELECTS && command->run != command_time) {
        app->view.cursor.depth = INNERMOST;
        app->view.cursor.step = NO_POSITION;
    }
    /* Only a command that searches or lays out takes long enough to be cancelled on the way. */
    if (cancelled(app->cancel))
        success = fail(error, "%s was cancelled", command->name);
    success = success && app_apply_filters(app, error) && pair_apply_filters(app, error);
    if (success && app->diff && command->flags & FOR_BOTH_RUNS)
        command->run(app_other(app), arguments, &(struct error){0});
    if (!success) {
        app->view = before;
        if (app->diff) /* Only the other run may have refused the filters. */
            app_apply_filters(app, &(struct error){0});
        app->history.current = place_in_history;
        app->follow_from = follow_from;
        app->follow_to = follow_to;
        request_free(&app->request);
    }
    app_settle(app);
    return success;
}

void app_run_typed(struct app *app, const char *line) {
    struct error error;
    struct command_line parsed;
    if (!command_parse(line, &parsed, &error) ||
        !run(app, parsed.command, parsed.arguments, &error))
        app_warn(app, error.message);
    free(parsed.arguments);
}

static bool must_wait(const struct app *app, const struct command *command) {
    return command->flags & NEEDS_EVENTS && !app->caught_up;
}

static bool run_scripted(struct app *app, const struct command *command, const char *arguments,
                         struct error *error) {
    app->scripted = true;
    bool success = run(app, command, arguments, error);
    app->scripted = false;
    history_restart(app);
    return success;
}

static void warn_about_config(struct app *app, const char *origin, const struct error *error) {
    buffer_format(&app->warnings, "%s: %s\n", origin, error->message);
}

void app_run_config_line(struct app *app, const char *line, const char *origin) {
    struct error error;
    struct command_line parsed;
    bool success = command_parse(line, &parsed, &error) &&
                   command_check(parsed.command, parsed.arguments, &error);
    if (success && !(parsed.command->flags & (IS_OPTION | IS_SETTING)))
        success =
            fail(&error, "%s is an action, not a setting; to give it a key, write: bind KEY %s",
                 parsed.command->name, parsed.command->name);
    if (success && must_wait(app, parsed.command)) {
        array_push(&app->waiting,
                   (struct waiting_command){string_copy(line), string_copy(origin), NULL});
    } else if (success) {
        bool bare_switch = parsed.command->argument == TAKES_SWITCH && !*parsed.arguments;
        success = run_scripted(app, parsed.command, bare_switch ? "on" : parsed.arguments, &error);
    }
    if (!success)
        warn_about_config(app, origin, &error);
    free(parsed.arguments);
}

bool app_run_option(struct app *app, const char *name, const char *arguments, struct error *error) {
    app = app_active(app);
    const struct command *command = command_find(name, error);
    if (!command)
        return false;
    struct error cause;
    if (must_wait(app, command))
        array_push(&app->waiting,
                   (struct waiting_command){string_copy(name), NULL, string_copy(arguments)});
    else if (!run_scripted(app, command, arguments, &cause))
        return fail(error, "--%s: %s", name, cause.message);
    return true;
}

static bool catch_up(struct app *app, struct error *error) {
    if (app->caught_up || !trace_is_loaded(app->trace))
        return true;
    app->caught_up = true;
    if (app->trace->moved_by) { /* Markers move with their ranks' clocks. */
        markers_free(&app->timeline->markers);
        markers_read(app->trace->archive, &app->timeline->markers, &(struct error){0});
    }
    if (app->history.views.count == 1 && app->view.whole)
        app->view.cursor.time = NO_TIME; /* It stood in the middle of a guess. */
    app->scripted = true;
    bool success = app_apply_filters(app, error);
    app->scripted = false;
    if (!success)
        app->view.filters = app->filtering.applied;
    app_settle(app);
    array_each(command, &app->waiting) {
        if (command->origin)
            app_run_config_line(app, command->line, command->origin);
        else if (success)
            success = app_run_option(app, command->line, command->arguments, error);
    }
    if (app->history.views.count == 1)
        history_restart(app);
    return success;
}

bool app_catch_up(struct app *app, struct error *error) {
    if (!app->diff)
        return catch_up(app, error);
    bool success = true;
    /* Each is the active one for its own options. */
    for (int turn = 0; turn < 2; turn++) {
        app->diff->active = !app->diff->active;
        success = success && catch_up(app_active(app), error);
    }
    pair_gather_warnings(app);
    return success;
}
