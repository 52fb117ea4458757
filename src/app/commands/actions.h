/* The functions behind the table of commands. command_read has checked their arguments. */
#ifndef TVIEW_APP_COMMANDS_ACTIONS_H
#define TVIEW_APP_COMMANDS_ACTIONS_H

#include "app/commands/commands.h"

/* move.c */
command_function command_sideways, command_row, command_page, command_end_row, command_lane,
    command_rows;
/* cursor.c */
command_function command_depth;
/* window.c */
command_function command_zoom, command_whole, command_pan, command_time, command_goto,
    command_skip_startup, command_zoom_call;
/* calls.c */
command_function command_neighbour_call, command_caller, command_callee, command_follow;
/* tasks.c */
command_function command_next_fragment, command_task_creation, command_task_parent,
    command_task_child, command_sibling;
/* why.c */
command_function command_waits, command_critical_path, command_why, command_why_back;

/* iterations.c */
command_function command_iteration, command_slow_iteration;
/* find.c */
command_function command_search, command_hit, command_longest;
/* lanes.c */
command_function command_ranks, command_expand, command_fold, command_fold_node, command_pin,
    command_sort, command_fit, command_lines;
/* filtering.c */
command_function command_only, command_hide, command_where, command_messages, command_filter_file,
    command_unfilter;
/* charts.c, pane.c */
command_function command_view, command_pane, command_table, command_by, command_order,
    command_measure, command_top, command_bins, command_threshold, command_select, command_region,
    command_counter, command_focus;
/* alignment.c */
command_function command_run, command_together, command_align;
/* marks.c */
command_function command_mark, command_next_mark, command_ruler;
/* history.c */
command_function command_history;
/* reproduce.c */
command_function command_command_line;
/* share.c */
command_function command_save, command_picture, command_title;
/* source.c */
command_function command_edit, command_source_map;
/* settings.c */
command_function command_theme, command_colors, command_ascii, command_color, command_color_by,
    command_group, command_inspect;
/* keys.c, input.c */
command_function command_bind, command_help, command_prompt, command_redraw, command_quit,
    command_clear;

#endif
