/* The viewer without a terminal: keys in, screen out.
 *
 *     struct screen *screen = screen_open("sample-traces/gpu-jacobi", 120, 30);
 *     screen_type(screen, "/iter<Enter>f<Left>");
 *     check_shows(screen, "iteration");
 *     screen_close(screen);
 *
 * A frame is drawn after every input, as in the viewer. The user's config file is never read. */
#ifndef TVIEW_TESTS_SCREEN_H
#define TVIEW_TESTS_SCREEN_H

#include "app/app.h"

struct screen {
    struct trace *trace;
    struct app *app;
    struct grid grid;
    struct terminal_request request; /* What the last input asked of the terminal. */
    buffer text;
    buffer line;
};

/* In true colour and UTF-8. */
struct screen *screen_open(const char *trace, int columns, int rows);
/* The same, with this text as the config file. */
struct screen *screen_open_configured(const char *trace, int columns, int rows, const char *config);
/* Takes over a trace, which need not be loaded. `config` may be NULL. */
struct screen *screen_of(struct trace *trace, int columns, int rows, const char *config);
void screen_close(struct screen *screen);

/* Characters, and the names of app/commands/keys.h in angle brackets. */
void screen_type(struct screen *screen, const char *keys);
void screen_repeat(struct screen *screen, const char *keys, int times);
/* Types a line at the `:` prompt, and Enter. */
void screen_command(struct screen *screen, const char *format, ...) PRINTF_LIKE(2);
void screen_mouse(struct screen *screen, enum input_kind kind, int column, int row);
void screen_click(struct screen *screen, int column, int row);
void screen_double_click(struct screen *screen, int column, int row);
void screen_resize(struct screen *screen, int columns, int rows);
void screen_draw(struct screen *screen);

/* All lines, without colours. Valid until the next input. */
const char *screen_text(const struct screen *screen);
/* A negative row counts from the bottom. Valid until the next call. */
const char *screen_line(struct screen *screen, int row);
const struct glyph_cell *screen_cell(const struct screen *screen, int column, int row);
/* The first row that has the text, and the column where it begins in a row. Both fail without. */
int screen_row_of(struct screen *screen, const char *part);
int screen_column_of(struct screen *screen, int row, const char *part);
/* The first row with these whole words in a run, however far apart; or -1. */
int screen_row_with_words(struct screen *screen, const char *words);

/* In ticks from the trace's earliest event. */
struct range screen_window(const struct screen *screen);
ticks screen_cursor_time(const struct screen *screen);
/* The cells that the lanes are drawn in. */
struct area screen_plot(const struct screen *screen);
/* Those of the first band whose label has the text, and the row of that label. Both fail without.
 * A search of the whole screen would also find a rank that the headline names. */
struct area screen_band(struct screen *screen, const char *label);
int screen_label_row(struct screen *screen, const char *label);
/* The column that shows a time, given from the trace's earliest event. */
int screen_column_at(const struct screen *screen, ticks time);
int screen_filter_row(const struct screen *screen);

enum { ANY_ROW = INT32_MAX, LEGEND_ROW = -3, STATUS_ROW = -2, BOTTOM_ROW = -1 };

void check_screen_at(const char *file, int line, struct screen *screen, int row, const char *part,
                     bool wanted);

/* Each prints the screen when it fails. */
#define check_row(screen, row, part) check_screen_at(__FILE__, __LINE__, screen, row, part, true)
#define check_row_lacks(screen, row, part)                                                         \
    check_screen_at(__FILE__, __LINE__, screen, row, part, false)
#define check_shows(screen, part) check_row(screen, ANY_ROW, part)
#define check_lacks(screen, part) check_row_lacks(screen, ANY_ROW, part)
/* For a table's row, whose spacing depends on the other rows. */
#define check_words(screen, words)                                                                 \
    (screen_row_with_words(screen, words) >= 0 ? (void)0 : check_shows(screen, words))
/* The line about the call under the cursor, while the inspector is closed. */
#define check_status(screen, part) check_row(screen, STATUS_ROW, part)
/* The line of hints, notices and the prompt. */
#define check_bottom(screen, part) check_row(screen, BOTTOM_ROW, part)

#endif
