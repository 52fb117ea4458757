/* Runs commands, wherever they come from. */
#include "app/diff_view.h"

#include "app/commands/actions.h"

static bool run(struct app *app, const struct command *command, const char *arguments,
                struct error *error) {
    struct command_args args;
    if (!command_read(command, arguments, &args, error))
        return false;
    if (command->flags & NEEDS_TWO_RUNS && !app->diff)
        return fail(error, "this is for two runs, as in: tview A B");
    struct view before = app->view;
    size_t place_in_history = app->history.current;
    struct spot follow_from = app->follow_from;
    struct spot follow_to = app->follow_to;
    bool goes_to_pane = !app->scripted && pane_has_focus(app);
    bool success =
        !cancelled(app->cancel) &&
        (goes_to_pane ? pane_run_command(app, command->run, &args) : command->run(app, &args));
    if (success && command->flags & SELECTS && command->run != command_time) {
        app->view.cursor.depth = INNERMOST;
        app->view.cursor.step = NO_POSITION;
    }
    /* Only a command that searches or lays out takes long enough to be cancelled on the way. */
    if (cancelled(app->cancel))
        success = fail(error, "%s was cancelled", command->name);
    success = success && app_apply_filters(app, error) && diff_apply_filters(app, error);
    if (success && app->diff && command->flags & FOR_BOTH_RUNS)
        command->run(app_other(app), &args);
    if (!success) {
        app->view = before;
        if (app->diff) /* Only the other run may have refused the filters. */
            app_apply_filters(app, &(struct error){0});
        app->history.current = place_in_history;
        app->follow_from = follow_from;
        app->follow_to = follow_to;
        terminal_request_free(&app->for_terminal);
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

bool app_run_scripted(struct app *app, const struct command *command, const char *arguments,
                      const char *origin, struct error *error) {
    if (command->flags & NEEDS_EVENTS && !app->caught_up) {
        array_push(&app->waiting, (struct waiting_command){command, string_copy(arguments),
                                                           origin ? string_copy(origin) : NULL});
        return true;
    }
    struct error cause;
    app->scripted = true;
    bool success = run(app, command, arguments, &cause);
    app->scripted = false;
    history_restart(app);
    if (!success && origin)
        buffer_format(&app->warnings, "%s: %s\n", origin, cause.message);
    return success || origin || fail(error, "--%s: %s", command->name, cause.message);
}

bool app_run_option(struct app *app, const char *name, const char *arguments, struct error *error) {
    const struct command *command = command_find(name, error);
    return command && app_run_scripted(app_active(app), command, arguments, NULL, error);
}

static bool catch_up(struct app *app, struct error *error) {
    if (app->caught_up || !trace_is_loaded(app->trace))
        return true;
    app->caught_up = true;
    /* Markers move with their ranks' clocks, which are known only now. */
    struct error cause;
    if (!markers_read(app->trace->archive, &app->timeline->markers, &cause))
        buffer_format(&app->warnings, "%s; no markers are shown\n", cause.message);
    if (app->history.views.count == 1 && app->view.whole)
        app->view.cursor.time = NO_TIME; /* It was centred in an estimate of the run. */
    app->scripted = true;
    bool success = app_apply_filters(app, error);
    app->scripted = false;
    if (!success)
        app->view.filters = app->filtering.applied;
    app_settle(app);
    array_each(waiting, &app->waiting)
        if (success || waiting->origin)
            success &=
                app_run_scripted(app, waiting->command, waiting->arguments, waiting->origin, error);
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
    diff_gather_warnings(app);
    return success;
}
