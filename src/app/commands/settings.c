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

/* Reads "PATTERN VALUE", where the pattern may have spaces. Returns the value, or NULL.
 * The config file serves all traces, so there a pattern need not match. */
static const char *match_before_value(struct app *app, const char *arguments, const char *example,
                                      struct region_matches *matches, struct error *error) {
    *matches = (struct region_matches){0};
    size_t length = strlen(arguments);
    while (length > 0 && !strchr(" \t", arguments[length - 1]))
        length--;
    const char *value = arguments + length;
    while (length > 0 && strchr(" \t", arguments[length - 1]))
        length--;
    if (length == 0) {
        fail(error, "a pattern and a value are needed, as in: %s", example);
        return NULL;
    }
    char *pattern = unquoted(arguments, length);
    bool found = match_named_regions(app_definitions(app), pattern, matches, error);
    free(pattern);
    return found || app->scripted ? value : NULL;
}

static bool parse_colour(const char *text, uint32_t *colour, struct error *error) {
    const char *digits = text + (*text == '#');
    if (strlen(digits) != 6 || strspn(digits, "0123456789abcdefABCDEF") != 6)
        return fail(error, "'%s' is not a colour; write one like #ff8800", text);
    *colour = (uint32_t)strtoul(digits, NULL, 16);
    return true;
}

static void note_style(struct app *app, const char *command, const char *arguments) {
    buffer_format(&app->style_options, " --%s ", command);
    add_shell_word(&app->style_options, arguments);
}

bool command_color(struct app *app, const struct command_args *args) {
    struct region_matches matches;
    uint32_t colour = 0;
    const char *value =
        match_before_value(app, args->text, "color MPI_Wait* #ff8800", &matches, args->error);
    bool success = value && parse_colour(value, &colour, args->error);
    if (success) {
        int length = (int)(value - args->text);
        while (strchr(" \t", args->text[length - 1]))
            length--;
        char *pattern = unquoted(args->text, (size_t)length);
        styles_set_colour(&app->timeline->styles, &matches.set, pattern, colour);
        free(pattern);
        note_style(app, "color", args->text);
    }
    matches_free(&matches);
    return success;
}

bool command_group(struct app *app, const struct command_args *args) {
    struct region_matches matches;
    const char *value =
        match_before_value(app, args->text, "group solve_* solver", &matches, args->error);
    bool success =
        value && styles_set_group(&app->timeline->styles, &matches.set, value, args->error);
    if (success)
        note_style(app, "group", args->text);
    matches_free(&matches);
    return success;
}
