/* Routes keys and the mouse, and has the commands that only change the viewer's mode. */
#include "app/diff_view.h"

#include "app/commands/actions.h"
#include "app/commands/keys.h"

bool command_help(struct app *app, const struct command_args *args) {
    (void)args;
    app->mode = MODE_HELP;
    app->help_line = 0;
    return true;
}

bool command_prompt(struct app *app, const struct command_args *args) {
    (void)args;
    prompt_open(app, false, "");
    return true;
}

bool command_redraw(struct app *app, const struct command_args *args) {
    (void)args;
    app->for_terminal.kind = REQUEST_REDRAW;
    return true;
}

bool command_quit(struct app *app, const struct command_args *args) {
    (void)args;
    app->for_terminal.kind = REQUEST_QUIT;
    return true;
}

bool command_clear(struct app *app, const struct command_args *args) {
    (void)args;
    if (app->inspecting)
        app->inspecting = false;
    else if (app->chain.count > 0)
        app->chain.count = 0;
    else if (app->view.chart.type)
        app->view.chart = (struct chart_view){.placement = app->view.chart.placement};
    else if (app->view.has_ruler)
        app->view.has_ruler = false;
    else
        app->view.search[0] = '\0';
    return true;
}

/* A command that lacks its argument asks for it. */
static void handle_key(struct app *app, const char *key) {
    const char *bound = line_of_key(app, key);
    if (!*bound) {
        app_notify(app, "%s does nothing; ? lists the keys", key);
        return;
    }
    char *line = string_format("%s ", bound); /* A copy: the command may bind this key anew. */
    struct command_line parsed;
    if (command_parse(line, &parsed, &(struct error){0}) && !*parsed.arguments &&
        command_needs_argument(parsed.command))
        prompt_open(app, parsed.command->run == command_search,
                    parsed.command->run == command_search ? "" : line);
    else
        app_run_typed(app, line);
    free(parsed.arguments);
    free(line);
}

static void handle_in_mode(struct app *app, const struct input *input) {
    if (app->mode == MODE_HELP)
        help_handle(app, input->kind == INPUT_WHEEL_UP     ? "Up"
                         : input->kind == INPUT_WHEEL_DOWN ? "Down"
                                                           : input->key);
    else if (app->mode == MODE_PROMPT)
        prompt_handle(app, input->key);
    else
        handle_key(app, input->key);
}

/* The first press of a double click closes the menu, and the second must not hit what lay below. */
static bool repeats_press_in_menu(struct app *app, const struct input *input) {
    if (input->kind != INPUT_PRESS)
        return false;
    bool repeats = input->is_double && app->menu_had_press;
    app->menu_had_press = app->mode == MODE_MENU;
    return repeats;
}

void app_handle(struct app *app, const struct input *input, const cancel_token *cancel) {
    if (repeats_press_in_menu(app_active(app), input))
        return;
    diff_follow_mouse(app_active(app), input);
    app = app_active(app);
    app->cancel = cancel;
    terminal_request_free(&app->for_terminal);
    app_settle(app);
    if (app->mode == MODE_MENU)
        menu_handle(app, input);
    else if (!mouse_handle(app, input))
        handle_in_mode(app, input);
    history_note(app);
    app->cancel = NULL;
}
