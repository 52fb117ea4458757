/* The charts that are more than a table, for chart_types.c. Private to this folder. */
#ifndef TVIEW_RENDER_CHARTS_GRAPHICS_H
#define TVIEW_RENDER_CHARTS_GRAPHICS_H

#include "render/charts/chart_parts.h"

void draw_findings(const struct chart_scene *scene, struct area area);
int findings_lines(const struct chart_scene *scene);
void draw_flame(const struct chart_scene *scene, struct area area);
int flame_lines(const struct chart_scene *scene);
uint32_t flame_step(const struct table *table, uint32_t row, enum arrow arrow);
uint32_t durations_step(const struct table *table, uint32_t row, enum arrow arrow);
int durations_lines(const struct chart_scene *scene);
void draw_durations(const struct chart_scene *scene, struct area area);
int task_lines(const struct chart_scene *scene);
void prepare_task_rows(struct chart *chart, const struct chart_scene *scene, struct area area);
void draw_task_rows(const struct chart_scene *scene, struct area area);
void draw_summary(const struct chart_scene *scene, struct area area);
void prepare_matrix(struct chart *chart, const struct chart_scene *scene, struct area area);
int matrix_lines(const struct chart_scene *scene);
void draw_matrix(const struct chart_scene *scene, struct area area);
void prepare_counter_plots(struct chart *chart, const struct chart_scene *scene, struct area area);
void draw_counter_plots(const struct chart_scene *scene, struct area area);
void prepare_counter_map(struct chart *chart, const struct chart_scene *scene, struct area area);
void draw_counter_map(const struct chart_scene *scene, struct area area);

int efficiency_lines(const struct chart_scene *scene);
void draw_efficiency(const struct chart_scene *scene, struct area area);
void draw_efficiency_over_time(const struct chart_scene *scene, struct area area);

void draw_iterations(const struct chart_scene *scene, struct area area);
/* Left and right follow time; up and down go to the next longer and shorter one. */
uint32_t iterations_step(const struct table *table, uint32_t row, enum arrow arrow);

void draw_flow_map(const struct chart_scene *scene, struct area area);
int flow_map_lines(const struct chart_scene *scene);

#endif
