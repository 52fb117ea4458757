/* What the files that draw a band's bars share. Private to this folder. */
#ifndef TVIEW_RENDER_TIMELINE_BAND_PAINTER_H
#define TVIEW_RENDER_TIMELINE_BAND_PAINTER_H

#include "render/timeline/parts.h"

struct band_painter {
    const struct timeline *timeline;
    struct display *display;
    const struct band *band;
    const struct band_survey *survey;
};

/* The band's area from one bin up to another. */
static inline struct area area_of(const struct band_painter *painter, uint32_t first,
                                  uint32_t end) {
    return layout_area(&painter->timeline->layout, first, end, painter->band->y,
                       painter->band->height);
}

/* Writes as much of a short name as fits the area, unless too little does. */
void draw_name(const struct band_painter *painter, struct area area, const char *name,
               struct paint paint);

/* Draws the classes' shares in the columns that no wide call fills. */
void draw_stacks(const struct band_painter *painter);

/* Draws what lies behind the bars: a lane's end, and its idle time. */
void draw_gaps(const struct band_painter *painter, const struct row *row);
/* Draws the marks along the top of the bars. */
void draw_marks(const struct band_painter *painter);
void draw_mark(const struct band_painter *painter, uint32_t first, uint32_t end,
               struct paint paint);

/* Always false unless the critical path is shown. */
bool column_is_off_path(const struct band_painter *painter, uint32_t bin);
void draw_path_strips(const struct band_painter *painter);

#endif
