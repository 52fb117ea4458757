/* The charts that are more than a table, for chart_types.c. Private to this folder. */
#ifndef TVIEW_RENDER_CHARTS_GRAPHICS_H
#define TVIEW_RENDER_CHARTS_GRAPHICS_H

#include "render/charts/chart_parts.h"

chart_draw_function draw_findings, draw_flame, draw_durations, draw_task_rows, draw_summary,
    draw_matrix, draw_counter_plots, draw_counter_map, draw_efficiency, draw_efficiency_over_time,
    draw_iterations, draw_flow_map;
chart_draw_function prepare_task_rows, prepare_matrix, prepare_counter_plots, prepare_counter_map;
chart_lines_function findings_lines, flame_lines, durations_lines, task_lines, matrix_lines,
    efficiency_lines, flow_map_lines;
chart_step_function flame_step, durations_step, iterations_step;

#endif
