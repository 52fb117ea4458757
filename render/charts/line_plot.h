/* A few curves over a logarithmic axis of whole numbers, with a key below them. */
#ifndef TVIEW_RENDER_CHARTS_LINE_PLOT_H
#define TVIEW_RENDER_CHARTS_LINE_PLOT_H

#include "base/text/units.h"
#include "render/display.h"

enum { MOST_CURVES = 9 };

/* A value that is NAN is not drawn, and neither is 0 on a logarithmic scale. */
struct curve {
    buffer name;
    buffer figure;  /* Stands before the name in the key. */
    double *values; /* `values` and `ideals` have an entry for each x. */
    double *ideals;
};

struct line_plot {
    const char *title;
    const char *x_name;
    index_array xs;      /* At least two; ascending, and above 0. */
    bool is_logarithmic; /* If false, the scale runs from 0 to at least 1. */
    struct short_text (*label)(double value);
    size_t key_lines; /* Lines to reserve for the key, so that plots line up. */
    ARRAY(struct curve) curves;
};

/* Adds a curve whose values are all NAN. It is valid until the next is added. */
struct curve *line_plot_add(struct line_plot *plot);
void line_plot_draw(struct display *display, const struct line_plot *plot, struct area area);
void line_plot_free(struct line_plot *plot);

#endif
