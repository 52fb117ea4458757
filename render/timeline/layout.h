/* Where the parts of the timeline lie on a surface, and which time each place stands for. */
#ifndef TVIEW_RENDER_TIMELINE_LAYOUT_H
#define TVIEW_RENDER_TIMELINE_LAYOUT_H

#include "index/query/bins.h"
#include "render/display.h"
#include "render/timeline/rows.h"

/* One strip of bars: a row, or several neighbours merged. */
struct band {
    uint32_t first_row;
    uint32_t row_count;
    int y;
    int height;
    int gap; /* Empty space above the band, and usually below it too. */
};

struct layout_request {
    struct surface surface;
    int top;
    int least_label_width; /* In characters. */
    int figure_width;      /* In characters. */
    int legend_lines;
    bool has_headline;
    bool interactive; /* Has an overview, and scrolls unless the view says to fit. */
    bool has_filters;
    bool has_notes;
    bool has_io;
    bool has_messages;
};

enum { NOT_SHOWN = -1 };

struct layout {
    struct surface surface;
    int margin;
    int wanted_label_width;
    struct area plot;
    struct bins bins; /* Fewer than the plot is wide, when a tick is wider than a unit. */
    int title_y;      /* The tops of single lines, or NOT_SHOWN. */
    int headline_y;
    int filters_y;
    int overview_y;
    int notes_y;
    int axis_y;
    struct area density;
    struct area io_strip;
    int legend_y;
    int legend_end;
    ARRAY(struct band) bands;
    bool merged;
    uint32_t pinned_shown;
    uint32_t first_scrolled; /* The row below the pinned ones, */
    uint32_t scrolled_count; /* and how many are shown from there. */
};

/* Returns the plot's height in lines of text. */
int layout_lines_for_rows(const struct layout_request *request);

/* Rebuilds a zeroed or used layout. */
void layout_build(struct layout *layout, const struct layout_request *request,
                  const struct rows *rows, const struct definitions *definitions,
                  const struct view *view);

/* The band that shows a row; NONE if the row is scrolled out of sight. */
uint32_t layout_band_of_row(const struct layout *layout, uint32_t row);
/* The band nearest to a height; NONE without any. */
uint32_t layout_band_at(const struct layout *layout, int y);

/* The top of the line of text that belongs to a band. */
int layout_text_y(const struct layout *layout, const struct band *band);
/* The height at which message lines meet a band. */
double layout_middle_y(const struct layout *layout, const struct band *band);

/* The x of a time, which may lie outside the plot. */
double layout_x_of_time(const struct layout *layout, ticks time);
/* The left edge of a bin; for the count of bins, the plot's right edge. */
int layout_x_of_bin(const struct layout *layout, uint32_t bin);
/* The bin nearest to an x. */
uint32_t layout_bin_at(const struct layout *layout, int x);

static inline int layout_x_of_instant(const struct layout *layout, ticks time) {
    return layout_x_of_bin(layout, bins_find(&layout->bins, time));
}

/* The area from bin `first` up to bin `end`. */
static inline struct area layout_area(const struct layout *layout, uint32_t first, uint32_t end,
                                      int y, int height) {
    int x = layout_x_of_bin(layout, first);
    return (struct area){x, y, layout_x_of_bin(layout, end) - x, height};
}

#endif
