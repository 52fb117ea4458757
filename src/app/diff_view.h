/* Two runs on one screen. Each has an app of its own. The active one gets the input and draws both,
 * and after each change the other takes over what they share. */
#ifndef TVIEW_APP_DIFF_VIEW_H
#define TVIEW_APP_DIFF_VIEW_H

#include "app/state.h"

struct diff_view {
    struct app *apps[2]; /* A, then B. */
    unsigned active;
    /* The anchors are the moments of the two runs that are drawn above each other. */
    bool is_aligned;
    char aligned_by[PATTERN_SIZE];
    ticks anchors[2];
    const char *anchor_name; /* For the title; NULL if that is `aligned_by`. */
    ticks finalizes[2];      /* The last entry into MPI_Finalize, or NO_TIME. */
    int lines_needed[2];     /* While text is exported; else 0, for equal halves. */
};

static inline struct app *app_active(struct app *app) {
    return app->diff ? app->diff->apps[app->diff->active] : app;
}

static inline const struct app *app_active_const(const struct app *app) {
    return app->diff ? app->diff->apps[app->diff->active] : app;
}

static inline bool app_is_second(const struct app *app) {
    return app->diff && app->diff->apps[1] == app;
}

/* Returns the other run's app; NULL without a second run. */
static inline struct app *app_other(const struct app *app) {
    return app->diff ? app->diff->apps[!app_is_second(app)] : NULL;
}

/* diff_view.c: these do nothing without a second run. The first copies what the two share from the
 * active run to the other. */
void diff_follow(struct app *app);
/* Makes the other run the active one. It must be called only with a second run. */
void diff_switch(struct app *app);
bool diff_apply_filters(struct app *app, struct error *error);
/* Adds the other run's part of the surface to this one's display. */
bool diff_draw_other(struct app *app, struct surface surface, bool interactive);
/* Makes the run that the mouse is over the active one. */
void diff_follow_mouse(struct app *app, const struct input *input);
/* Goes to the selected row of a comparison in the other run. Returns false, having done nothing,
 * unless only that run has it. */
bool diff_go_to_others_row(struct app *app);
/* Returns how many of the lines go to run A. */
int diff_upper_lines(const struct diff_view *diff, int lines);
/* Adds to the first run's warnings those that only the second has. */
void diff_gather_warnings(struct app *app);

/* Whether the windows move together. */
bool app_is_linked(const struct app *app);
/* Finds the anchors that the view asks for, once both traces are loaded. */
bool diff_align(struct app *app, struct error *error);
/* Converts a time of `app` to the other run's clock. A time before that run gives its start. */
ticks time_in_other(const struct app *app, ticks time);
/* What a window can cover: the trace, or for linked runs from the later start to the later end. */
struct range app_extent(const struct app *app);
/* The window for a comparison. Linked windows are equally long, which would hide a slowdown. So
 * where they cover the whole runs, or end at the later MPI_Finalize, each run gets its own ends. */
struct range compared_window(const struct app *app);

#endif
