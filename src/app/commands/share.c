/* Commands that save or show the view as a picture, and set its title. */
#include "app/state.h"

#include "app/commands/actions.h"
#include "app/commands/arguments.h"
#include "app/diff_view.h"
#include "app/seal.h"
#include "base/files/home.h"
#include "base/files/output.h"
#include "otf2/archive/trace_files.h"

/* The cell size is assumed for a terminal that does not tell its size in pixels. */
enum {
    CELL_WIDTH = 7,
    CELL_HEIGHT = 14,
    WIDEST_SHOWN_PICTURE = 3840,
    TALLEST_SHOWN_PICTURE = 2160
};

/* NAME.png, NAME-2.png, ...: a key never overwrites. */
static char *unused_name(const char *trace_name) {
    char *name = string_format("%s.png", trace_name);
    for (unsigned number = 2; lstat(name, &(struct stat){0}) == 0; number++) {
        free(name);
        name = string_format("%s-%u.png", trace_name, number);
    }
    return name;
}

static bool check_name(const struct app *app, enum export_format format, const char *path,
                       struct error *error) {
    if (format == EXPORT_FORMATS)
        return fail(error,
                    "the file's name must end in .png, .svg, .txt, .ansi or .json (for Perfetto)");
    if (!seal_allows_replacing(format, path))
        return fail(error, "%s exists, and may hold your work; name another file", path);
    const struct app *other = app_other(app);
    return trace_files_check_output(app->trace->archive, path, error) &&
           (!other || trace_files_check_output(other->trace->archive, path, error));
}

static bool save_as(struct app *app, const char *path, struct error *error) {
    enum export_format format = export_format_of_name(path);
    struct output output;
    if (!check_name(app, format, path, error) ||
        !output_open_for(&output, path, export_readers(app->trace, format, path), error))
        return false;
    if (app_export(app, format, (struct export_size){0}, output.stream, error) &&
        !cancelled(app->cancel))
        return output_finish(&output, error);
    output_abandon(&output);
    return false;
}

bool command_save(struct app *app, const struct command_args *args) {
    char *path = *args->text ? expand_home(args->text) : unused_name(app_definitions(app)->name);
    bool success = save_as(app, path, args->error);
    if (success)
        app_notify(app, "saved %s", path);
    free(path);
    return success;
}

bool command_title(struct app *app, const struct command_args *args) {
    set_or_clear(app->view.title, sizeof app->view.title, args->text);
    return true;
}

bool command_picture(struct app *app, const struct command_args *args) {
    const struct screen_size *screen = &app->size;
    int width = screen->pixel_width ? screen->pixel_width : screen->columns * CELL_WIDTH;
    int height = screen->pixel_height ? screen->pixel_height : screen->rows * CELL_HEIGHT;
    height -=
        2 * height / LARGER(screen->rows, 1); /* Room for the line that says how to go back. */
    struct export_size size = {SMALLER(width, WIDEST_SHOWN_PICTURE),
                               SMALLER(height, TALLEST_SHOWN_PICTURE)};
    if (!export_check_size(EXPORT_SIXEL, size, args->error))
        return fail(args->error, "the window is too small for a picture");
    app->for_terminal.kind = REQUEST_PICTURE;
    app->for_terminal.protocol = *args->text ? (enum picture_protocol)args->choice : PROTOCOL_AUTO;
    return app_draw_picture(app, size, &app->for_terminal.image) || fail(args->error, "cancelled");
}
