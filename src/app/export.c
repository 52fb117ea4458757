/* The view as a file, in any format. */
#include "app/diff_view.h"

#include "app/commands/arguments.h"
#include "app/seal.h"
#include "export/perfetto/perfetto.h"
#include "otf2/archive/trace_files.h"
#include "render/backends/ansi.h"
#include "render/charts/scaling_chart.h"

#include <string.h>

const char *const export_format_names[EXPORT_FORMATS] = {"png",      "svg",   "txt",  "ansi",
                                                         "perfetto", "sixel", "kitty"};
const char *const export_endings[EXPORT_PERFETTO + 1] = {"png", "svg", "txt", "ansi", "json"};

static const struct export_size default_picture = {1600, 900};
static const struct export_size default_terminal_picture = {1000, 560}; /* xterm shows no more. */
static const struct export_size smallest_picture = {320, 160};
static const struct export_size largest_picture = {8192, 8192};
static const struct export_size smallest_text = {SMALLEST_COLUMNS, 6};
static const struct export_size largest_text = {2000, 2000};
enum {
    DEFAULT_COLUMNS = 120,
    MOST_DEFAULT_ROWS = 64,
    ROWS_WORTH_SPACING = 16,
    ROWS_WITH_CHART = 40
};

static struct export_size default_size(enum export_format format) {
    if (export_is_text(format))
        return (struct export_size){DEFAULT_COLUMNS, ROWS_WITH_CHART};
    return format == EXPORT_PNG || format == EXPORT_SVG ? default_picture
                                                        : default_terminal_picture;
}

bool export_check_size(enum export_format format, struct export_size size, struct error *error) {
    struct export_size least = export_is_text(format) ? smallest_text : smallest_picture;
    struct export_size most = export_is_text(format) ? largest_text : largest_picture;
    if (size.width >= least.width && size.height >= least.height && size.width <= most.width &&
        size.height <= most.height)
        return true;
    return fail(error, "the size must be from %dx%d to %dx%d %s", least.width, least.height,
                most.width, most.height, export_is_text(format) ? "cells" : "pixels");
}

enum export_format export_format_of_name(const char *path) {
    const char *ending = strrchr(path, '.');
    for (size_t format = 0; ending && format <= EXPORT_PERFETTO; format++)
        if (is_word(ending + 1, export_endings[format]))
            return (enum export_format)format;
    return EXPORT_FORMATS;
}

struct readers export_readers(const struct trace *trace, enum export_format format,
                              const char *path) {
    bool is_copy = format == EXPORT_PERFETTO && strcmp(path, "-") != 0;
    return is_copy ? trace_files_readers(trace->archive, path) : (struct readers){0};
}

struct view view_on_screen(const struct app *app) {
    const struct layout *layout = &app->timeline->layout;
    struct view view = app->view;
    if (app->interactive) {
        uint32_t shown = layout->pinned_shown + layout->scrolled_count;
        view.row_limit = shown < app->timeline->rows.list.count ? shown : 0;
    }
    return view;
}

static bool draw(struct app *app, const struct view *view, struct surface surface) {
    struct pane_layout panes = pane_layout_for(app, surface, false);
    struct view shown = *view;
    /* A comparison that stands alone has the compared window in its title. */
    if (panes.placement == PLACE_FULL && view->chart.type->report->compares)
        shown.selection.window = compared_window(app);
    app_arrange(app, &shown, panes, false);
    display_start(&app->display, surface);
    return draw_pane_layout(app, &shown, panes, false) && diff_draw_other(app, surface, false);
}

/* A chart that stands alone gets the height that it needs: less than the surface's, or more if a
 * number of rows was asked for. */
static struct surface fit_to_chart(struct app *app, const struct view *view,
                                   struct surface surface) {
    struct pane_layout panes = pane_layout_for(app, surface, false);
    if (panes.placement != PLACE_FULL || (app->diff && !view->chart.type->report->compares))
        return surface;
    app_arrange(app, view, panes, false);
    struct chart_scene scene = app_scene(app, view, panes, false);
    int needed = chart_update(&scene) ? chart_natural_height(&scene) : 0;
    int most = !view->chart.top      ? surface.height
               : surface.is_terminal ? 2 * largest_text.height
                                     : largest_picture.height;
    if (needed > 0)
        surface.height = SMALLER(surface.height - scene.area.height + needed, most);
    return surface;
}

/* A size of 0 stands for `usual`. */
static bool draw_at_size(struct app *app, struct export_size size, struct export_size usual) {
    struct view view = view_on_screen(app);
    return draw(app, &view,
                size.width ? picture_surface(size.width, size.height)
                           : fit_to_chart(app, &view, picture_surface(usual.width, usual.height)));
}

bool app_draw_picture(struct app *app, struct export_size size, struct image *image) {
    if (!draw_at_size(app, size, size))
        return false;
    *image = image_draw(&app->display, theme_for(app->look.theme, true));
    return true;
}

/* The lines that text needs: one for each row, and between a few rows one for the messages. */
static int timeline_text_height(struct app *app, struct look look) {
    struct view view = view_on_screen(app);
    /* The height follows from the rows, so there is no spare room for stacks to open in. */
    view.row_limit = view.row_limit ? view.row_limit : UINT32_MAX;
    struct surface tall = terminal_surface(DEFAULT_COLUMNS, MOST_DEFAULT_ROWS, look);
    app_arrange(app, &view, (struct pane_layout){.timeline = tall}, false);
    const struct layout *layout = &app->timeline->layout;
    int rows = (int)SMALLER(layout->pinned_shown + layout->scrolled_count, MOST_DEFAULT_ROWS);
    int lines_each = layout->density.height > 0 && rows <= ROWS_WORTH_SPACING ? 2 : 1;
    return (tall.height - layout->plot.height) / tall.line_height + LARGER(rows, 1) * lines_each;
}

static int default_text_height(struct app *app, const struct view *view, struct look look) {
    if (view->chart.type)
        return fit_to_chart(app, view, terminal_surface(DEFAULT_COLUMNS, ROWS_WITH_CHART, look))
                   .height /
               2;
    return app->diff ? app->diff->lines_needed[0] + app->diff->lines_needed[1]
                     : timeline_text_height(app, look);
}

/* Lets two runs share the text's lines by need. With a chart in each, the halves stay equal. */
static void note_lines_needed(struct app *app, bool counts, struct look look) {
    for (size_t run = 0; app->diff && run < 2; run++)
        app->diff->lines_needed[run] =
            counts && !app->view.chart.type ? timeline_text_height(app->diff->apps[run], look) : 0;
}

static void export_text(struct app *app, bool styled, struct export_size size, FILE *out) {
    struct look look = app->look;
    look.depth = styled ? look.depth : COLOURS_NONE;
    struct view view = view_on_screen(app);
    note_lines_needed(app, true, look);
    int rows = size.height ? size.height : default_text_height(app, &view, look);
    draw(app, &view, terminal_surface(size.width ? size.width : DEFAULT_COLUMNS, rows, look));
    note_lines_needed(app, false, look);
    display_write_text(&app->display, look, styled, out);
}

static bool write_display(const struct app *app, enum export_format format, FILE *out,
                          struct error *error) {
    if (format == EXPORT_SVG) {
        display_write_svg(&app->display, theme_for(app->look.theme, true), out);
        return true;
    }
    struct image image = image_draw(&app->display, theme_for(app->look.theme, true));
    bool success = true;
    if (format == EXPORT_SIXEL)
        image_write_sixel(&image, out);
    else
        success = (format == EXPORT_PNG ? image_write_png : image_write_kitty)(&image, out, error);
    free(image.pixels);
    return success;
}

static bool write_sealed(const struct app *app, enum export_format format, FILE *out,
                         struct error *error) {
    FILE *stream = seal_begin(format, out);
    bool success = format == EXPORT_PERFETTO
                       ? export_perfetto(app->trace, &app->view.selection, stream, error)
                       : write_display(app, format, stream, error);
    seal_end(stream, out);
    return success;
}

bool app_export_study(struct app *app, const struct study *study, enum export_format format,
                      struct export_size size, FILE *out, struct error *error) {
    struct look look = app->look;
    look.depth = format == EXPORT_ANSI ? look.depth : COLOURS_NONE;
    if (size.width == 0)
        size = default_size(format);
    display_start(&app->display, export_is_text(format)
                                     ? terminal_surface(size.width, size.height, look)
                                     : picture_surface(size.width, size.height));
    draw_scaling(&app->display, study, app->view.title, app->view.chart.top);
    if (export_is_text(format))
        display_write_text(&app->display, look, format == EXPORT_ANSI, out);
    return export_is_text(format) || write_sealed(app, format, out, error);
}

bool app_export(struct app *app, enum export_format format, struct export_size size, FILE *out,
                struct error *error) {
    app = app_active(app);
    int least = 2 * (export_is_text(format) ? smallest_text : smallest_picture).height;
    if (app->diff && format == EXPORT_PERFETTO)
        return fail(error, "Perfetto takes one run at a time");
    if (app->diff && size.height > 0 && size.height < least)
        return fail(error, "two runs need a height of at least %d", least);
    if (format == EXPORT_PERFETTO)
        return write_sealed(app, format, out, error);
    if (export_is_text(format)) {
        export_text(app, format == EXPORT_ANSI, size, out);
        return true;
    }

    if (!draw_at_size(app, size, default_size(format)))
        return fail(error, "cancelled");
    return write_sealed(app, format, out, error);
}
