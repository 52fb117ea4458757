#include "tests/support/screen.h"

#include "app/state.h"
#include "base/text/text.h"
#include "render/backends/ansi.h"
#include "tests/support/check.h"
#include "tests/support/files.h"
#include "tests/support/traces.h"

#include <string.h>
#include <sys/stat.h>

/* Before main, since text_start must come before any thread. */
__attribute__((constructor)) static void start_text(void) {
    text_start();
}

static void install_config(const char *config) {
    static const char *folder;
    if (!folder) {
        folder = scratch_folder();
        check_equal(mkdir(path_in(folder, "tview"), 0700), 0);
        setenv("XDG_CONFIG_HOME", folder, 1);
    }
    file_write(path_in(folder, "tview/config"), config, strlen(config));
}

struct screen *screen_of(struct trace *trace, int columns, int rows, const char *config) {
    install_config(config ? config : "");
    struct screen *screen = memory_new(1, sizeof *screen);
    screen->trace = trace;
    screen->app =
        app_new(trace, archive_path(trace->archive), (struct look){.depth = COLOURS_TRUE});
    app_read_config(screen->app, NULL);
    app_resize(screen->app, (struct screen_size){.columns = columns, .rows = rows});
    struct error error;
    check(app_catch_up(screen->app, &error));
    screen_draw(screen);
    return screen;
}

struct screen *screen_open_configured(const char *trace, int columns, int rows,
                                      const char *config) {
    return screen_of(load_trace(trace, 2), columns, rows, config);
}

struct screen *screen_open(const char *trace, int columns, int rows) {
    return screen_open_configured(trace, columns, rows, NULL);
}

void screen_close(struct screen *screen) {
    app_free(screen->app);
    trace_close(screen->trace);
    grid_free(&screen->grid);
    terminal_request_free(&screen->request);
    array_free(&screen->text);
    array_free(&screen->line);
    free(screen);
}

void screen_draw(struct screen *screen) {
    for (enum idle_step step = IDLE_FRAME_DUE; step != IDLE_NOTHING;
         step = app_idle_step(screen->app))
        if (step == IDLE_FRAME_DUE)
            check(app_frame(screen->app, NULL, &screen->grid));
    buffer_clear(&screen->text);
    grid_print(&screen->grid, false, &screen->text);
}

static void send(struct screen *screen, const struct input *input) {
    if (input->kind == INPUT_HOVER)
        app_hover(screen->app, input->column, input->row);
    else
        app_handle(screen->app, input, NULL);
    terminal_request_free(&screen->request);
    screen->request = app_take_request(screen->app);
    screen_draw(screen);
}

static struct input take_character(const char **text) {
    struct input input = {.kind = INPUT_KEY, .key = "Space"};
    uint32_t character = text_take(text);
    if (character != ' ')
        text_encode(character, input.key);
    return input;
}

static struct input take_key(const char **keys) {
    struct input input = {.kind = INPUT_KEY};
    size_t length = strcspn(*keys, ">");
    if (**keys != '<' || (*keys)[length] != '>' || length < 3)
        return take_character(keys);
    snprintf(input.key, sizeof input.key, "%.*s", (int)length - 1, *keys + 1);
    *keys += length + 1;
    return input;
}

void screen_type(struct screen *screen, const char *keys) {
    while (*keys) {
        struct input input = take_key(&keys);
        send(screen, &input);
    }
}

void screen_repeat(struct screen *screen, const char *keys, int times) {
    for (int i = 0; i < times; i++)
        screen_type(screen, keys);
}

void screen_command(struct screen *screen, const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    screen_type(screen, ":");
    for (const char *rest = line; *rest;) {
        struct input input = take_character(&rest);
        app_handle(screen->app, &input, NULL);
    }
    screen_type(screen, "<Enter>");
}

void screen_mouse(struct screen *screen, enum input_kind kind, int column, int row) {
    send(screen, &(struct input){.kind = kind, .column = column, .row = row});
}

void screen_click(struct screen *screen, int column, int row) {
    screen_mouse(screen, INPUT_PRESS, column, row);
    screen_mouse(screen, INPUT_RELEASE, column, row);
}

void screen_double_click(struct screen *screen, int column, int row) {
    screen_click(screen, column, row);
    send(screen,
         &(struct input){.kind = INPUT_PRESS, .column = column, .row = row, .is_double = true});
    screen_mouse(screen, INPUT_RELEASE, column, row);
}

void screen_resize(struct screen *screen, int columns, int rows) {
    app_resize(screen->app, (struct screen_size){.columns = columns, .rows = rows});
    screen_draw(screen);
}

const char *screen_text(const struct screen *screen) {
    return buffer_text(&screen->text);
}

const struct glyph_cell *screen_cell(const struct screen *screen, int column, int row) {
    const struct grid *grid = &screen->grid;
    row += row < 0 ? grid->rows : 0;
    check(column >= 0 && column < grid->columns && row >= 0 && row < grid->rows);
    return &grid->cells[row * grid->columns + column];
}

const char *screen_line(struct screen *screen, int row) {
    ptrdiff_t start = screen_cell(screen, 0, row) - screen->grid.cells;
    buffer_clear(&screen->line);
    grid_print(&(struct grid){screen->grid.columns, 1, screen->grid.cells + start}, false,
               &screen->line);
    screen->line.items[--screen->line.count] = '\0';
    return buffer_text(&screen->line);
}

int screen_row_of(struct screen *screen, const char *part) {
    check_shows(screen, part);
    int row = 0;
    while (!strstr(screen_line(screen, row), part))
        row++;
    return row;
}

int screen_column_of(struct screen *screen, int row, const char *part) {
    check_row(screen, row, part);
    const char *line = screen_line(screen, row);
    return text_width(line) - text_width(strstr(line, part));
}

struct range screen_window(const struct screen *screen) {
    ticks zero = trace_range(screen->trace).begin;
    struct range window = screen->app->view.selection.window;
    return (struct range){window.begin - zero, window.end - zero};
}

ticks screen_cursor_time(const struct screen *screen) {
    return screen->app->view.cursor.time - trace_range(screen->trace).begin;
}

struct area screen_plot(const struct screen *screen) {
    struct area plot = screen->app->timeline->layout.plot;
    return (struct area){plot.x, plot.y / 2, plot.width, plot.height / 2};
}

int screen_label_row(struct screen *screen, const char *label) {
    struct area plot = screen_plot(screen);
    for (int row = plot.y; row < plot.y + plot.height; row++)
        if (strstr(screen_line(screen, row), label) &&
            screen_column_of(screen, row, label) < plot.x)
            return row;
    fputs(screen_text(screen), stderr);
    check_failed(__FILE__, __LINE__, "no band has the label \"%s\"", label);
}

struct area screen_band(struct screen *screen, const char *label) {
    const struct layout *layout = &screen->app->timeline->layout;
    const struct band *band =
        &layout->bands.items[layout_band_at(layout, 2 * screen_label_row(screen, label))];
    return (struct area){layout->plot.x, band->y / 2, layout->plot.width, band->height / 2};
}

int screen_column_at(const struct screen *screen, ticks time) {
    struct area plot = screen_plot(screen);
    struct range window = screen_window(screen);
    return plot.x + (int)((time - window.begin) * (ticks)plot.width / range_length(window));
}

int screen_filter_row(const struct screen *screen) {
    int y = screen->app->timeline->layout.filters_y;
    check(y != NOT_SHOWN);
    return y / 2;
}

void check_screen_at(const char *file, int line, struct screen *screen, int row, const char *part,
                     bool wanted) {
    const char *text = row == ANY_ROW ? screen_text(screen) : screen_line(screen, row);
    if ((strstr(text, part) != NULL) == wanted)
        return;
    fputs(screen_text(screen), stderr);
    if (row == ANY_ROW)
        check_failed(file, line, "\"%s\" is %son the screen", part, wanted ? "not " : "");
    check_failed(file, line, "\"%s\" is %sin \"%s\"", part, wanted ? "not " : "", text);
}

/* With single blanks, and one at each end. */
static void squeeze(const char *text, buffer *words) {
    buffer_clear(words);
    buffer_add(words, " ");
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        buffer_format(words, "%.*s ", (int)length, text);
        text += length;
    }
}

int screen_row_with_words(struct screen *screen, const char *words) {
    buffer wanted = {0};
    buffer line = {0};
    int found = -1;
    squeeze(words, &wanted);
    for (int row = 0; row < screen->grid.rows && found < 0; row++) {
        squeeze(screen_line(screen, row), &line);
        found = strstr(buffer_text(&line), buffer_text(&wanted)) ? row : -1;
    }
    array_free(&wanted);
    array_free(&line);
    return found;
}
