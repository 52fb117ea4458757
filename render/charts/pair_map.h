/* A heat map of pairs, with sources down and destinations across, and its table beside it. The
 * charts of messages, transfers and data flow supply the labels, and this file draws the map. */
#ifndef TVIEW_RENDER_CHARTS_PAIR_MAP_H
#define TVIEW_RENDER_CHARTS_PAIR_MAP_H

#include "render/charts/chart_parts.h"

/* The width, in characters, of a cell that has room for any amount. */
enum { PAIR_CELL_WIDTH = 11 };

enum pair_side { SIDE_DOWN, SIDE_ACROSS };

struct pair_map {
    const struct heat *heat;
    struct area cell; /* The first cell. All have its size, so rounding makes no pattern. */
    /* Replaces the text with the label of a row or a column. */
    void (*label)(const void *context, enum pair_side side, uint32_t place, buffer *text);
    const void *context;
    int label_width; /* In characters. Narrower columns leave labels out; with 0 they cut them. */
    enum role label_role;
    uint32_t selected[2]; /* By side. */
    const char *excerpt;  /* Says which part of the pairs is shown; NULL for all. */
    bool merges_pairs;
    int right; /* The key ends before this. */
    bool has_table;
};

void draw_pair_map(const struct chart_scene *scene, const struct pair_map *map, struct area area);

#endif
