/* Draws a scaling study: the places that scale worst against the ideal, and the POP factors. */
#ifndef TVIEW_RENDER_CHARTS_SCALING_CHART_H
#define TVIEW_RENDER_CHARTS_SCALING_CHART_H

#include "analysis/scaling/study.h"
#include "render/display.h"

/* Both fill a started display. `top` is how many places to draw, or 0. */
void draw_scaling(struct display *display, const struct study *study, const char *title,
                  size_t top);
void draw_scaling_times(struct display *display, const struct study *study, size_t top);

#endif
