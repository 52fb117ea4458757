/* Commands that change how things look, and not which are shown. */
#include "app/state.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "base/text/shell.h"

#include <string.h>

bool command_theme(struct app *app, const struct command_args *args) {
    app->look.theme = (enum theme_name)args->choice;
    return true;
}

bool command_colors(struct app *app, const struct command_args *args) {
    app->look.depth = (enum colour_depth)args->choice;
    return true;
}

bool command_ascii(struct app *app, const struct command_args *args) {
    app->look.ascii = switch_value(args->text, app->look.ascii);
    return true;
}

bool command_color_by(struct app *app, const struct command_args *args) {
    app->view.colouring =
        (enum colouring)(*args->text ? args->choice : (app->view.colouring + 1) % COLOURINGS);
    return true;
}

bool command_inspect(struct app *app, const struct command_args *args) {
    app->inspecting = switch_value(args->text, app->inspecting);
    return true;
}

static bool parse_colour(const char *text, uint32_t *colour, struct error *error) {
    const char *digits = text + (*text == '#');
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
        return fail(error, "'%s' is not a colour; write one like #ff8800", text);
    *colour = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

/* Runs `color` or `group` with "PATTERN VALUE", where the pattern may have spaces. The config file
 * serves all traces, so there the pattern need not match. */
static bool set_style(struct app *app, const struct command_args *args, bool is_colour) {
    const char *value = args->text + strlen(args->text);
    while (value > args->text && !strchr(" \t", value[-1]))
        value--;
    size_t length = (size_t)(value - args->text);
    while (length > 0 && strchr(" \t", args->text[length - 1]))
        length--;
    if (length == 0)
        return fail(args->error, "a pattern and a value are needed, as in: %s",
                    is_colour ? "color MPI_Wait* #ff8800" : "group solve_* solver");
    char *pattern = unquoted(args->text, length);
    struct styles *styles = &app->timeline->styles;
    struct region_matches matches;
    uint32_t colour = 0;
    bool success = (match_named_regions(app_definitions(app), pattern, &matches, args->error) ||
                    app->scripted) &&
                   (is_colour ? parse_colour(value, &colour, args->error)
                              : styles_set_group(styles, &matches.set, value, args->error));
    if (success && is_colour)
        styles_set_colour(styles, &matches.set, pattern, colour);
    if (success)
        add_shell_option(&app->style_options, is_colour ? "color" : "group", args->text);
    matches_free(&matches);
    free(pattern);
    return success;
}

bool command_color(struct app *app, const struct command_args *args) {
    return set_style(app, args, true);
}

bool command_group(struct app *app, const struct command_args *args) {
    return set_style(app, args, false);
}
