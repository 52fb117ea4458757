/* Everything that decides what is shown. It is plain data: undo is a copy of it, and
 * src/app can print it as the command line that reproduces it. */
#ifndef TVIEW_RENDER_VIEW_H
#define TVIEW_RENDER_VIEW_H

#include "analysis/report.h"
#include "filters/filter.h"
#include "index/query/query.h"
#include "model/selection.h"

enum { ID_SET_MAX = 64, PATTERN_SIZE = 256, MOST_MARKS = 16 };

/* A set of a few ids or, if inverted, of all ids but a few. */
struct id_set {
    bool inverted;
    uint32_t count;
    uint32_t ids[ID_SET_MAX];
};

bool id_set_holds(const struct id_set *set, uint32_t id);
/* Returns false if the set is full. */
bool id_set_toggle(struct id_set *set, uint32_t id);

/* A place in the trace. */
struct spot {
    ticks time;
    position step; /* Tells apart calls at one tick; NO_POSITION means after all of them. */
    uint32_t lane;
    uint32_t depth; /* The depth of the selected call, or INNERMOST. */
};

enum show_mode { SHOW_AUTO, SHOW_ALWAYS, SHOW_NEVER, SHOW_MODES };

enum colouring { COLOUR_BY_GROUP, COLOUR_BY_FUNCTION, COLOURINGS };

/* Which lanes show their call stacks. A zeroed one opens them where there is room. */
struct expansion {
    bool is_manual; /* Only the lanes in `opened` show their stacks. */
    struct id_set opened;
    struct id_set closed; /* Exceptions to the automatic choice. */
};

enum placement { PLACE_AUTO, PLACE_BELOW, PLACE_BESIDE, PLACE_FULL, PLACEMENTS };

enum { COLUMN_NAME_SIZE = 64 };

/* The chart, and what it asks of its report. Zero and empty stand for the chart's own choice. */
struct chart_view {
    const struct chart_type *type; /* A row of a constant table; NULL for none. */
    enum placement placement;
    bool as_table;
    bool focused; /* The chart gets the keys. */
    uint32_t row;
    enum group_by group_by;
    uint32_t top;
    uint32_t bins;
    char order[COLUMN_NAME_SIZE];
    char measure[COLUMN_NAME_SIZE];
    char threshold[COLUMN_NAME_SIZE];
    char subject[PATTERN_SIZE];
};

struct view {
    struct selection selection;
    struct filter_text filters;
    struct chart_view chart;
    bool whole; /* The window is the whole trace, also while that grows during loading. */
    struct spot cursor;
    uint32_t first_row; /* The first visible row that is not pinned. */
    uint32_t row_limit; /* For pictures: show this many rows only. 0 for all. */
    bool fit;           /* Squeeze in all rows, and bring out the odd lanes. */
    enum show_mode lines;
    enum show_mode waits;
    bool critical_path;
    bool apart;               /* Each of two runs has its own window. */
    char align[PATTERN_SIZE]; /* Empty for the default. */
    struct expansion expansion;
    struct id_set pinned_lanes;
    struct id_set folded_ranks;
    struct id_set folded_nodes;
    char sort[PATTERN_SIZE];
    char search[PATTERN_SIZE];
    char title[PATTERN_SIZE]; /* Empty for the trace's name. */
    enum colouring colouring;
    uint32_t mark_count;
    ticks marks[MOST_MARKS];
    bool has_ruler;
    ticks ruler; /* One end of the ruler; the other is the cursor. */
};

#endif
