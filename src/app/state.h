/* What the files of this folder share. */
#ifndef TVIEW_APP_STATE_H
#define TVIEW_APP_STATE_H

#include "analysis/iterations/iteration_list.h"
#include "app/app.h"
#include "app/commands/commands.h"
#include "app/mouse.h"
#include "app/panes/source.h"
#include "base/text/units.h"
#include "render/charts/chart.h"

enum { SMALLEST_COLUMNS = 40, SMALLEST_ROWS = 10, INSPECTOR_LINES = 6, WHEEL_ROWS = 3 };

enum mode { MODE_TIMELINE, MODE_PROMPT, MODE_HELP, MODE_MENU };

struct binding {
    char key[sizeof((struct input *)0)->key];
    char *line;
};

struct prompt {
    bool searching; /* Opened with `/`. */
    buffer text;
    size_t point;        /* A byte offset. */
    string_list history; /* Each starts with its `:` or `/`. */
    size_t recalled;
    string_list completions;
    size_t completion_start; /* Each is a whole line; this is where the completed word begins. */
    size_t next_completion;
};

struct history {
    ARRAY(struct view) views;
    size_t current;
    bool last_moved_cursor_only;
};

/* A command of the config file or the command line that waits for the events. */
struct waiting_command {
    const struct command *command;
    char *arguments;
    char *origin; /* FILE:LINE, or NULL for an option. */
};

struct filtering {
    struct filter_text applied;
    struct filter_file *file; /* The last that was read. */
    char *file_path;
    bool file_is_new;
};

struct selected_task {
    uint32_t rank;
    uint32_t number; /* NONE without one. */
    fragment_list fragments;
};

/* One step of `why`, from a wait to what it waited for. */
struct chain_step {
    struct spot from;
    struct spot to;
    struct message line;
    bool ends_chain;
};

struct app {
    struct diff_view *diff; /* NULL for a single run. */

    struct trace *unfiltered;
    struct trace *trace; /* What the filters leave of the trace. */
    struct filtering filtering;
    struct chart chart;
    struct selected_task task;
    struct iterations iterations;
    uint64_t iterations_key; /* A hash of their inputs; 0 until they are found. */
    char *path;
    struct timeline *timeline;
    struct display display;
    struct view view;
    struct view configured_view; /* The view after the config file. */
    enum theme_name configured_theme;
    buffer style_options; /* The --color and --group options given since then. */
    struct look look;
    struct history history;
    ARRAY(struct binding) bindings;
    ARRAY(struct waiting_command) waiting;
    buffer warnings;
    bool caught_up;
    bool followed_shift;
    bool asks_for_raw_clocks;
    bool configured_inspecting;

    bool interactive;
    bool scripted; /* The running command is an option or from the config file. */
    struct screen_size size;
    const cancel_token *cancel;
    struct prompt prompt;
    enum mode mode;
    int help_line;
    const struct chart_type *menu_choice; /* The chosen chart; NULL for the first. */
    bool menu_had_press;                  /* The last press of the mouse was in the menu. */
    bool inspecting;
    bool call_has_partner; /* As of the last frame. */
    bool notice_is_warning;
    bool notice_is_unasked;
    buffer notice;
    struct terminal_request for_terminal;

    /* The last message or collective followed, so that the same key leads back. */
    struct spot follow_from;
    struct spot follow_to;
    ARRAY(struct chain_step) chain;
    struct mouse mouse;
    struct source_map source_map;
};

static inline const struct definitions *app_definitions(const struct app *app) {
    return app->trace->definitions;
}

static inline struct short_text length_of(const struct app *app, ticks length) {
    return format_duration(seconds_of(app_definitions(app), length));
}

static inline uint32_t cursor_bin(const struct app *app) {
    return bins_find(&app->timeline->layout.bins, app->view.cursor.time);
}

/* The innermost call at a time. */
static inline struct spot spot_at(ticks time, uint32_t lane) {
    return (struct spot){time, NO_POSITION, lane, INNERMOST};
}

/* Both calls must be on the same lane. */
static inline bool is_same_call(const struct call *a, const struct call *b) {
    return a->enter == b->enter && a->depth == b->depth;
}

/* Shows a line in place of the hints, until the next key. A script's commands show none. */
void app_notify(struct app *app, const char *format, ...) PRINTF_LIKE(2);

/* Runs a line that the user typed, or that a key stands for. If that fails, the view is as it was,
 * and a notice says why. */
void app_run_typed(struct app *app, const char *line);

/* Runs an option, or a line of the config file from `origin`, or queues it until the events are
 * loaded. Only an option fails; a mistake in the config file becomes a warning. */
bool app_run_scripted(struct app *app, const struct command *command, const char *arguments,
                      const char *origin, struct error *error);

/* Makes the view consistent after a change, and lays it out. */
void app_settle(struct app *app);
/* The part of the screen above the inspector. */
struct surface app_surface(const struct app *app);

/* The fewest rows that hold the timeline and what is open below it. */
int app_rows_needed(const struct app *app);
bool app_is_too_small(const struct app *app);

/* Applies the view's filters to app->trace, once the events are loaded. */
bool app_apply_filters(struct app *app, struct error *error);
void filtering_free(struct app *app);
/* The name of the region in the chart's selected row, or else under the cursor. NULL on failure. */
const char *selected_region_name(struct app *app, struct error *error);

/* pane_layout.c: how a surface is shared between the timeline and the chart. */
struct pane_layout {
    enum placement placement; /* PLACE_AUTO without a chart. */
    struct surface timeline;  /* Its height is where the timeline ends. */
    struct area chart;
    /* This run's part of the surface. A chart that compares two runs is the active one's. */
    int top;
    int bottom;
    bool has_chart;
    bool is_hidden;
};

struct pane_layout pane_layout_for(const struct app *app, struct surface surface, bool interactive);
/* The layout of the screen. */
struct pane_layout app_pane_layout(const struct app *app);
void app_arrange(struct app *app, const struct view *view, struct pane_layout panes,
                 bool interactive);
/* app_scene and draw_pane_layout need app_arrange to have run with the same layout. */
struct chart_scene app_scene(struct app *app, const struct view *view, struct pane_layout panes,
                             bool interactive);
bool draw_pane_layout(struct app *app, const struct view *view, struct pane_layout panes,
                      bool interactive);

/* Where the chart is on the screen. */
enum placement app_placement(const struct app *app);
bool pane_fits_beside(const struct app *app, struct surface surface);

/* pane.c: the chart on the screen. */
bool pane_has_focus(const struct app *app);
void pane_uncover_timeline(struct app *app);
/* Opens a chart from the menu or a tab, and gives it the keys. */
void pane_open(struct app *app, const struct chart_type *type);
/* The chart's selected row, or NULL. */
const struct stored_row *pane_selected_row(struct app *app);
/* Runs a command while the chart has the focus, so that movement commands move in the chart. */
bool pane_run_command(struct app *app, command_function *run, const struct command_args *args);
/* Returns false if the input is for the timeline. */
bool pane_handle_mouse(struct app *app, const struct input *input);

/* charts.c: opens the chart of this name, or closes it for `timeline`. */
bool open_view(struct app *app, const char *name, struct error *error);
/* Sorts the chart's table by a column, or reverses the order if it is sorted by that already. */
void order_by_column(struct app *app, uint32_t column);
/* targets.c: takes the cursor to what a chart's row is about. */
bool go_to_target(struct app *app, struct target target, struct error *error);
/* find.c: the window's longest call of these regions. Of equals, that in the first lane wins. */
bool find_longest_call(struct app *app, const index_array *lanes, const struct region_set *regions,
                       struct call *call);

/* tasks.c: sets app->task to the task under the cursor. */
void app_select_task(struct app *app);
void describe_task(const struct app *app, bool in_full, buffer *text);
/* Goes to a task of the cursor's rank. */
bool go_to_task(struct app *app, uint32_t task, struct error *error);

/* why.c: draws the steps that `why` has taken. */
void draw_chain(struct app *app);

/* why_stuck.c: whether the cursor is in a call that a killed run never left. For STUCK_FOR_A_RANK,
 * it fills in the step to that rank, and describes it. */
enum stuck { NOT_STUCK, STUCK_FOR_A_RANK, STUCK_FOR_UNKNOWN };
enum stuck find_stuck_step(const struct app *app, struct chain_step *step, buffer *text);

/* Notes the view after a change. A run of cursor moves is one change. */
void history_note(struct app *app);
void history_restart(struct app *app);
/* Once the clocks are shifted, keeps each view's cursor, marks and window on the same events. */
void history_follow_shift(struct app *app);

/* window.c: these functions keep the window within the trace. */
void show_window(struct app *app, struct range window);
void show_shifted(struct app *app, struct range window, enum direction direction, ticks distance);
void show_around(struct app *app, ticks centre, ticks length);
void zoom_at(struct app *app, ticks anchor, bool closer);
/* Makes the window a stretch of the trace, with a margin on both sides. */
void zoom_to_fit(struct app *app, struct range span);
/* Moves the cursor, and the window too if the spot is outside it. */
void go_to_spot(struct app *app, struct spot spot);
void go_to_call(struct app *app, const struct call *call);

/* move.c: puts the cursor in a cell, on a call of the region that the cell shows. */
void go_to_cell(struct app *app, uint32_t band, uint32_t bin);
/* Moves the cursor by rows, or by bands where those hold several rows. */
void move_rows(struct app *app, enum direction direction, uint32_t count);

bool call_under_cursor(struct app *app, struct query *query, struct call *call);
/* Like call_under_cursor, with a query of its own, and an error if there is no call. */
bool need_call(struct app *app, struct call *call, struct error *error);
/* The last step of the cursor's lane that is not after the cursor, or NO_POSITION. */
position cursor_step(const struct app *app, struct query *query);
/* The BACK of `depth N:BACK`. It is 0 unless the cursor's time would select another call, as it
 * does for a call of no length. */
uint32_t events_back_to_selected_call(struct app *app);

/* frame.c: blanks a row of the screen, and returns a pen at its start. */
struct pen cleared_line(struct app *app, int row);

/* reproduce.c: whether two views print as the same command line. */
bool same_view(const struct app *app, const struct view *a, const struct view *b);

void prompt_open(struct app *app, bool searching, const char *start);
void prompt_set_text(struct prompt *prompt, const char *text);
void prompt_handle(struct app *app, const char *key);
void prompt_complete(struct app *app);
void prompt_forget_completions(struct prompt *prompt);
void prompt_free(struct prompt *prompt);

void help_handle(struct app *app, const char *key);
void help_draw(struct app *app);
void menu_open(struct app *app);
void menu_handle(struct app *app, const struct input *input);
/* Chooses the chart under the pointer. Returns whether that is another one. */
bool menu_point(struct app *app, int column, int row);
void menu_draw(struct app *app);
void hints_draw(const struct app *app, struct pen pen);

/* hover.c: says what is under the pointer. Returns true if that took the bottom line. If a notice
 * is there, it takes the line above. */
bool hover_draw(struct app *app);

/* A time in seconds: in full, or with the digits that tell neighbouring columns apart. */
struct short_text instant_of(const struct app *app, ticks time, bool in_full);
/* Draws the lines about the call under the cursor, from height `y` down. */
void inspector_draw(struct app *app, int y);

/* The view as pictures show it: with the rows that are on the screen. */
struct view view_on_screen(const struct app *app);
bool app_draw_picture(struct app *app, struct export_size size, struct image *image);

#endif
