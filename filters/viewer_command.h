/* A command line that opens the viewer, as tview prints it for a finding or for the view on the
 * screen. Its options can be set in any order. */
#ifndef TVIEW_FILTERS_VIEWER_COMMAND_H
#define TVIEW_FILTERS_VIEWER_COMMAND_H

#include "filters/filter.h"
#include "load/trace.h"
#include "model/selection.h"

/* The parts of the command line, in the order in which the viewer must apply them. */
enum setting {
    SETTING_CLOCKS,
    SETTING_INSPECT, /* Early, since it decides how many rows there is room for. */
    SETTING_RESETS,  /* Clears the config file's marks and ruler. */
    SETTING_RUNS,
    SETTING_ALIGN,
    SETTING_TOGETHER,
    SETTING_RANKS,
    SETTING_FILTERS,
    SETTING_VIEW,
    SETTING_TIME,
    SETTING_PANE,
    SETTING_TABLE,
    SETTING_BY,
    SETTING_ORDER,
    SETTING_MEASURE,
    SETTING_TOP,
    SETTING_BINS,
    SETTING_THRESHOLD,
    SETTING_SUBJECT,
    SETTING_SELECT,
    SETTING_FOLD_NODE,
    SETTING_FOLD,
    SETTING_EXPAND,
    SETTING_PIN,
    SETTING_SORT,
    SETTING_FIT,
    SETTING_COLOR_BY,
    SETTING_TITLE,
    SETTING_LINES,
    SETTING_WAITS,
    SETTING_CRITICAL_PATH,
    SETTING_SEARCH,
    SETTING_MARKS,
    SETTING_RULER,
    SETTING_GOTO,
    SETTING_LANE,
    SETTING_ROWS,
    SETTING_FOCUS, /* The chart's scrolling, the keyboard focus, and the selected call. */
    SETTING_STYLES,
    SETTING_TRACES,
    SETTINGS
};

/* A zeroed command is empty. */
struct viewer_command {
    buffer words[SETTINGS]; /* Quoted for a shell, each with a space before it. */
};

void viewer_command_set_raw_clocks(struct viewer_command *command);
void viewer_command_set_ranks(struct viewer_command *command, const struct rank_set *ranks);
/* Adds the filters that differ from `base`, which is NULL for no filters. */
void viewer_command_set_filters(struct viewer_command *command, const struct filter_text *filters,
                                const struct filter_text *base);
void viewer_command_set_cursor(struct viewer_command *command, const struct trace *trace,
                               ticks time, uint32_t lane);
void viewer_command_add_trace(struct viewer_command *command, const char *path);

/* Appends the whole line, and frees the command. */
void viewer_command_finish(struct viewer_command *command, buffer *line);
void viewer_command_free(struct viewer_command *command);

/* These append an option. An empty value is written as "off", and a time before the trace as the
 * trace's start. */
void add_option_or_off(buffer *words, const char *name, const char *value);
void add_time_option(buffer *words, const char *name, const struct trace *trace, ticks time);
void add_window_option(buffer *words, const struct trace *trace, struct range window);

/* Writes a lane as RANK, or as RANK.N if it is not its rank's first. */
void format_lane(const struct definitions *definitions, uint32_t lane, buffer *text);

#endif
