/* A report as a picture of the window: beside the timeline, below it, or alone. A chart keeps what
 * it worked out, so that a frame in which only the selection moved asks nothing. */
#ifndef TVIEW_RENDER_CHARTS_CHART_H
#define TVIEW_RENDER_CHARTS_CHART_H

#include "analysis/contents.h"
#include "analysis/report.h"
#include "render/charts/heat.h"
#include "render/charts/topics.h"
#include "render/timeline/timeline.h"

struct chart;
struct chart_scene;

enum arrow { ARROW_UP, ARROW_DOWN, ARROW_LEFT, ARROW_RIGHT };

typedef void chart_draw_function(const struct chart_scene *scene, struct area area);
/* Returns the lines of text that the chart needs. */
typedef int chart_lines_function(const struct chart_scene *scene);
/* Returns the row that an arrow key leads to in the graphic, or `row` if there is none. */
typedef uint32_t chart_step_function(const struct table *table, uint32_t row, enum arrow arrow);

struct chart_type {
    const char *name;
    const char *key; /* The key that opens it in the viewer, or NULL. */
    enum topic topic;
    unsigned needs; /* Bits of enum content. Without them, the menu and the tabs leave it out. */
    const struct report *report;
    const char *summary; /* NULL to use the report's summary. */

    /* The rest is for a chart that is more than its table with bars. */
    chart_draw_function *draw;
    chart_draw_function *prepare; /* Works out what `draw` needs beyond the table. */
    chart_lines_function *lines;  /* NULL if it can fill any height. */
    chart_step_function *step;    /* NULL if the rows are drawn in their order. */
    enum group_by group_by;       /* The grouping of the rows that it draws. */
    bool draws_any_group_by;      /* If false, any other grouping shows the table. */
    bool draws_any_order;         /* If false, choosing an order shows the table. */
    bool fills_table;             /* `prepare` fills the table, since it needs all the rows. */
    bool explains_row;            /* It describes the selected row itself. */
    bool keeps_timeline;          /* A picture includes the timeline, which this chart draws on. */
    bool notes_lead;              /* Its notes sum up the rows, so they stand above them. */
    bool follows_axis;            /* It lines up with the timeline. */
};

extern const struct chart_type chart_types[];
extern const size_t chart_type_count;

static inline const char *chart_summary(const struct chart_type *type) {
    return type->summary ? type->summary : type->report->summary;
}

/* Finds a chart by its name. For `timeline`, the type is NULL. */
bool chart_type_find(const char *name, const struct chart_type **type, struct error *error);

/* The visible part of a list that scrolls. */
struct excerpt {
    const char *things;
    uint32_t first;
    uint32_t end;
    uint64_t total;
};

struct chart {
    uint64_t key; /* A hash of all that the table depends on. */
    struct table table;
    buffer notes;
    uint64_t heat_key;
    struct heat heat; /* For the types that need more than rows. */
    unsigned contents;
    bool knows_contents; /* The traces are loaded, so `contents` is final. */

    /* The rest describes the last frame, for the mouse and for scrolling. */
    struct tabs tabs;
    struct area tab_areas[MOST_TABS];
    struct area area;
    struct area rows_area; /* Empty without a table. */
    int row_height;
    uint32_t first_row;
    uint32_t page;
    struct excerpt excerpt;
    int column_ends[TABLE_MAX_COLUMNS]; /* 0 for a column that is not shown. */
};

void chart_free(struct chart *chart);

/* Returns the bits of enum content for the timeline's trace, and for any second run. */
unsigned chart_contents(struct chart *chart, const struct timeline *timeline);

struct chart_scene {
    struct chart *chart;
    const struct timeline *timeline; /* Already arranged. It has the trace, colours and axis. */
    const struct view *view;
    struct area area;
    bool alone; /* The timeline is not shown. */
    bool interactive;
    const cancel_token *cancel;
    struct display *display;
};

/* The report that a view asks for. It borrows from the view. */
struct report_request view_request(const struct view *view, const struct trace *trace);

/* Fails if the view's options do not suit its chart. */
bool chart_check(const struct view *view, const struct trace *trace, struct error *error);

/* The columns that the chart's rows will have. */
struct table_schema chart_schema(const struct view *view, const struct trace *trace);

/* The column that is drawn, or NONE. */
uint32_t chart_measure(const struct chart_view *view, const struct table_schema *schema);

bool chart_shows_table(const struct chart_view *view);

/* Whether the chart can draw its rows in any order, without turning into a table. */
static inline bool chart_shows_order(const struct chart_view *view) {
    return chart_shows_table(view) || view->type->draws_any_order;
}

static inline bool chart_needs_axis(const struct chart_view *view) {
    return view->type->follows_axis && !chart_shows_table(view);
}

/* chart_update refreshes the table, and chart_draw also draws. Both return false if cancelled. */
bool chart_update(const struct chart_scene *scene);
bool chart_draw(const struct chart_scene *scene);

/* chart_draw calls this last, since the heading says which rows were drawn. */
void draw_chart_heading(const struct chart_scene *scene);

/* The height that an updated chart needs, or 0 if it can fill any. */
int chart_natural_height(const struct chart_scene *scene);

/* The selected row of an updated chart, or NULL. */
const struct stored_row *chart_selected_row(const struct chart *chart, const struct view *view);

/* The row that an arrow key leads to, in an updated chart that has rows. */
uint32_t chart_step(const struct chart *chart, const struct view *view, enum arrow arrow);

/* The region that a row is about, or NONE. */
uint32_t target_region(const struct trace *trace, const struct target *target);

#endif
