/* Turns a view into a display list. A timeline caches its queries of the index, so a frame in which
 * only the cursor moved makes none. It belongs to one thread. */
#ifndef TVIEW_RENDER_TIMELINE_TIMELINE_H
#define TVIEW_RENDER_TIMELINE_TIMELINE_H

#include "analysis/headline.h"
#include "filters/search.h"
#include "index/mpi/links.h"
#include "index/query/class_times.h"
#include "index/query/columns.h"
#include "index/tasks/tasks.h"
#include "model/overlay.h"
#include "otf2/archive/markers.h"
#include "render/palette.h"
#include "render/timeline/layout.h"

typedef ARRAY(struct message) message_array;

/* The figure at the end of a lane, such as "MPI 26%". */
struct figure {
    const char *name; /* NULL for none. */
    double share;
};

/* What the index says about one band. */
struct band_survey {
    index_array lanes; /* The lanes whose time the band shows, at `depth`. */
    uint32_t depth;
    struct columns columns;
    float *critical;   /* By bin: the share on the critical path. NULL if that is not shown. */
    uint8_t *marks;    /* By bin: a bit for each kind. NULL if there can be none. */
    uint32_t odd_lane; /* A lane that is shown in place of its merged neighbours, or NONE. */
    bool is_odd;
    struct figure figure;
};

/* What the index says about the bands on the surface. */
struct survey {
    uint64_t key; /* A hash of the survey's inputs. */
    ARRAY(struct band_survey) bands;

    /* The legend's figures, which are exact. */
    double available; /* The window's length, times the lanes. */
    double class_times[MOST_CLASSES];
    double waiting_times[MOST_CLASSES];
    double unknown_times[LANE_ENDS];
    uint64_t hit_count;

    message_array lines;
    bool lines_left_out;
    message_array links[LINK_CLASSES]; /* Oriented so that each leads from `sender`. */
    bool links_left_out[LINK_CLASSES];
    double *sends; /* By bin. */
    uint64_t send_count;
    double *io_bytes; /* By bin. */
    double io_total;
    uint8_t marks_shown;
    double waited;
    const struct critical_path *path; /* NULL if it is not shown. */
};

/* The mean of all main threads over the whole run. */
struct overview {
    uint64_t palette_key;
    uint64_t key; /* A hash of its other inputs. */
    bool has_waits;
    struct sampler *sampler; /* NULL once all ranks are summed. */
    size_t next_rank;
    struct columns columns; /* Empty until all ranks are summed. */
};

/* A lane's waits in the calls of one class at one depth. */
struct class_waits {
    unsigned class_id;
    uint32_t depth;
    struct overlay overlay;
    ARRAY(struct range) spans; /* Empty if the overlay is the wait log's own. */
};

struct sorted_waits {
    bool is_made;
    ARRAY(struct class_waits) parts;
};

/* What a timeline knows of the other run, when two are shown. */
struct pairing {
    struct selection compared; /* The part of this run that is compared. */
    struct range extent;       /* Both runs' extent, in this run's time. */
    bool is_active;
    const char *anchor;  /* Where they are aligned; NULL if they move apart. */
    uint64_t generation; /* The other timeline's generation. */
    int label_width;     /* The other timeline's wanted width, in characters. */
};

struct timeline {
    const struct trace *trace;
    uint64_t generation; /* Counts the changes of `trace`. */
    struct counterpart counterpart;
    struct pairing pairing;
    int top; /* The timeline runs from this y to the bottom of its surface. */
    struct styles styles;
    struct palette palette;
    struct sorted_waits *waits; /* By lane, sorted by the palette's classes. */
    size_t waits_lanes;
    uint64_t waits_key;
    struct headline headline;
    char startup_key[16]; /* The key that skips the start-up. */
    int figure_width;     /* These two are in characters. */
    int legend_width;
    marker_list markers;
    const fragment_list *lit; /* The selected task's fragments, or NULL. Borrowed. */
    struct rows rows;
    struct layout layout;
    struct survey survey;
    struct overview overview;
    char search[PATTERN_SIZE];
    struct region_matches hits; /* The regions that match `search`. */
    char sort[PATTERN_SIZE];
    double *weights; /* By lane, for `sort`. */
    size_t damaged_lanes;
    bool counted_damage;
};

struct timeline *timeline_new(const struct trace *trace);
void timeline_free(struct timeline *timeline);

/* Switches to the same trace under other filters. */
void timeline_set_trace(struct timeline *timeline, const struct trace *trace);

/* Brings `rows`, `layout` and `hits` up to date with a view. If cancelled, rows are unsorted. */
void timeline_arrange(struct timeline *timeline, const struct view *view, struct surface surface,
                      bool interactive, const cancel_token *cancel);

/* Adds the timeline, as last arranged, to a display. Returns false if it was cancelled. */
bool timeline_draw(struct timeline *timeline, const struct view *view, const cancel_token *cancel,
                   struct display *display);

/* Draws only what stands above the lanes, with the axis if the view's chart needs one. */
bool timeline_draw_head(struct timeline *timeline, const struct view *view,
                        const cancel_token *cancel, struct display *display);

/* What the overview spans. Two runs that move together have one scale. */
static inline struct range timeline_extent(const struct timeline *timeline) {
    return timeline->pairing.anchor ? timeline->pairing.extent : trace_range(timeline->trace);
}

/* Summing the overview of many ranks would delay a frame, so timeline_continue_overview sums a few
 * ranks at each call, between frames. It returns true when the strip is ready to be drawn. */
bool timeline_overview_is_pending(const struct timeline *timeline);
bool timeline_continue_overview(struct timeline *timeline);

bool timeline_shows_waits(const struct timeline *timeline, const struct view *view);
bool timeline_shows_critical_path(const struct timeline *timeline, const struct view *view);

/* The lane that a merged band shows in place of its neighbours, or NONE. */
uint32_t timeline_odd_lane(struct timeline *timeline, const struct view *view, uint32_t band,
                           const cancel_token *cancel);

/* The region of the wide call that a row shows in a bin, or NONE. */
uint32_t timeline_region_at(const struct timeline *timeline, struct query *query, uint32_t lane,
                            uint32_t depth, uint32_t bin);

/* The time in which a lane without a call is an idle worker thread. It is empty for other lanes. */
struct range idle_range(const struct trace *trace, uint32_t lane);

/* These two draw the viewer's cursor and chosen message over the timeline. */
void timeline_draw_cursor(const struct timeline *timeline, const struct view *view,
                          struct display *display);
void timeline_highlight_message(const struct timeline *timeline, const struct message *message,
                                struct display *display);
/* Ties the calls of one collective together. */
void timeline_tie_calls(const struct timeline *timeline, const struct call *calls, size_t count,
                        struct display *display);

#endif
