/* A grid of values, and their colours from cold to hot. */
#ifndef TVIEW_RENDER_CHARTS_HEAT_H
#define TVIEW_RENDER_CHARTS_HEAT_H

#include "render/display.h"

struct heat {
    uint32_t columns;
    uint32_t rows;
    double *values;     /* Row after row; NAN where there is none. */
    index_array owners; /* The ranks, nodes or lanes that the rows are spread over. */
};

/* Empties a zeroed or used grid. The owners stay. */
void heat_start(struct heat *heat, uint32_t columns, uint32_t rows);
void heat_free(struct heat *heat);

/* Splits the owners into `parts` equal parts, and returns where one begins; for `parts`, the
 * end. */
static inline size_t heat_first_owner(const struct heat *heat, uint32_t part, uint32_t parts) {
    return ((size_t)part * heat->owners.count + parts - 1) / parts;
}

struct heat_scale {
    double least;
    double most;
    bool logarithmic;
};

/* `least` is above `most` if there is no value. */
struct heat_scale heat_scale_of(const double *values, size_t count);
struct paint heat_paint(struct heat_scale scale, double value);

/* Draws the scale's colours, between the texts for its two ends. */
void heat_draw_key(struct pen *pen, struct heat_scale scale, const char *least, const char *most);

#endif
