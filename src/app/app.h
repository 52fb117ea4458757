/* The viewer without a terminal: input in, cells out. The exports use it too, so that a key, a `:`
 * command, a line of the config file and a command-line option all run the same code.
 * An app belongs to one thread at a time. */
#ifndef TVIEW_APP_APP_H
#define TVIEW_APP_APP_H

#include "analysis/report.h"
#include "base/files/readers.h"
#include "render/backends/cells.h"
#include "render/backends/pixels.h"

struct app;

struct screen_size {
    int columns;
    int rows;
    int pixel_width; /* 0 if the terminal does not tell. */
    int pixel_height;
};

/* Borrows the trace, which may still be loading. `path` is the trace as the user named it. */
struct app *app_new(struct trace *trace, const char *path, struct look look);
void app_free(struct app *app);

/* Shows two runs, the second below the first. From then on, call only the first app, but free
 * both. */
void app_start_diff(struct app *first, struct app *second);

/* Makes the command lines that reproduce a view say `--clocks raw`. */
void app_ask_for_raw_clocks(struct app *app);

/* Sets the screen's size. Until this is first called, the app lays out for exports. */
void app_resize(struct app *app, struct screen_size size);

/* Runs the user's config file, if there is one. Mistakes become warnings. Given a second run, it
 * also pairs the two. */
void app_read_config(struct app *first, struct app *second);

/* Runs a command given as an option. One that needs the events waits for app_catch_up. */
bool app_run_option(struct app *app, const char *name, const char *arguments, struct error *error);
/* Call these after all options. The first checks that they suit the chart, and the second that the
 * trace has the region or counter that they name. */
bool app_check_chart(const struct app *app, struct error *error);
bool app_check_subject(const struct app *app, struct error *error);

/* What the options ask of a report: the filtered trace, the selection, and the rows. It is valid
 * until the next command. */
struct report_request app_request(const struct app *app);
/* The request for a comparison of the two runs on the screen. */
struct report_request app_comparison(const struct app *app);

/* Runs the commands that waited for the trace to load. Fails if an option does. */
bool app_catch_up(struct app *app, struct error *error);
/* The warnings so far, a line each, for standard error. */
const char *app_warnings(const struct app *app);

enum input_kind {
    INPUT_KEY,
    INPUT_PRESS,
    INPUT_DRAG,
    INPUT_RELEASE,
    INPUT_WHEEL_UP,
    INPUT_WHEEL_DOWN,
    INPUT_WHEEL_LEFT,
    INPUT_WHEEL_RIGHT,
    INPUT_GRAB, /* A press of the middle or right button. */
    INPUT_HOVER /* A move with no button down. It is for app_hover. */
};

struct input {
    enum input_kind kind;
    char key[16]; /* A character, or a name from app/commands/keys.h. */
    int column;
    int row;
    bool is_double; /* The second press of a double click. */
};

/* Handles an input. A command that is cancelled changes nothing. */
void app_handle(struct app *app, const struct input *input, const cancel_token *cancel);
/* Notes where the pointer is, and changes nothing else. Returns whether that needs a new frame. */
bool app_hover(struct app *app, int column, int row);
/* Shows a line in place of the hints, until the next key. */
void app_warn(struct app *app, const char *text);
/* Shows a warning above the legend, so that the first screen keeps its hints. */
void app_warn_unasked(struct app *app, const char *text);
/* Adds a line to the notice, if one is still shown. */
void app_add_notice(struct app *app, const char *text);
/* Tells the themes that follow the terminal whether its background is light. */
void app_set_background(struct app *app, bool is_light);

/* Draws the screen. Returns false, leaving the grid as it was, if it was cancelled. */
bool app_frame(struct app *app, const cancel_token *cancel, struct grid *grid);
/* Does a small step of the work that frames leave out because it would delay them. */
enum idle_step { IDLE_NOTHING, IDLE_MORE, IDLE_FRAME_DUE };
enum idle_step app_idle_step(struct app *app);

/* What a command needs the terminal to do. */
enum terminal_request_kind {
    REQUEST_NONE,
    REQUEST_QUIT,
    REQUEST_REDRAW,
    REQUEST_COPY,
    REQUEST_EDIT,
    REQUEST_PICTURE
};
enum picture_protocol { PROTOCOL_AUTO, PROTOCOL_SIXEL, PROTOCOL_KITTY };

struct terminal_request {
    enum terminal_request_kind kind;
    char *text; /* What to copy, or the file to edit. */
    uint32_t line;
    struct image image;
    enum picture_protocol protocol;
};

/* What the last input asked for. The caller releases it with request_free. */
struct terminal_request app_take_request(struct app *app);
void terminal_request_free(struct terminal_request *request);

enum export_format {
    EXPORT_PNG,
    EXPORT_SVG,
    EXPORT_TXT,
    EXPORT_ANSI,
    EXPORT_PERFETTO,
    EXPORT_SIXEL,
    EXPORT_KITTY,
    EXPORT_FORMATS
};
extern const char *const export_format_names[EXPORT_FORMATS];
/* The file name's ending for each format up to EXPORT_PERFETTO. */
extern const char *const export_endings[EXPORT_PERFETTO + 1];

static inline bool export_is_text(enum export_format format) {
    return format == EXPORT_TXT || format == EXPORT_ANSI;
}

/* A size is in cells for text, and else in pixels. 0 stands for the default. */
struct export_size {
    int width;
    int height;
};

/* The format that a file's ending names; EXPORT_FORMATS if none. */
enum export_format export_format_of_name(const char *path);
/* Who may read an export. Perfetto's JSON copies the trace's content, so it is as private as
 * that. */
struct readers export_readers(const struct trace *trace, enum export_format format,
                              const char *path);

bool export_check_size(enum export_format format, struct export_size size, struct error *error);
/* Writes the view in a format. Write errors are left in the stream's error flag. */
bool app_export(struct app *app, enum export_format format, struct export_size size, FILE *out,
                struct error *error);
/* Exports the chart of a scaling study, in the app's look. */
bool app_export_study(struct app *app, const struct study *study, enum export_format format,
                      struct export_size size, FILE *out, struct error *error);

#endif
