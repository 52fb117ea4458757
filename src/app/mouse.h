/* What the mouse does in the timeline. */
#ifndef TVIEW_APP_MOUSE_H
#define TVIEW_APP_MOUSE_H

#include "app/app.h"

/* What a drag does: choose a range to zoom to, pull the lanes, or slide the overview's window. */
enum gesture { GESTURE_ZOOM, GESTURE_PAN, GESTURE_SLIDE };

struct mouse {
    bool dragging;
    enum gesture gesture;
    int drag_start;
    int drag_end;
    struct range start_window;
    bool hovering; /* The pointer moved last, and is over something to describe. */
    int hover_column;
    int hover_row;
};

static inline bool mouse_is_panning(const struct mouse *mouse) {
    return mouse->dragging && mouse->gesture != GESTURE_ZOOM;
}

/* Sees every input first, keys too. Returns false if the input is for the mode to handle. */
bool mouse_handle(struct app *app, const struct input *input);

/* Call this for any input but a drag, since a release outside the window is never reported. */
void mouse_end_drag(struct app *app);

/* Draws the drag or the hover text. Returns whether that took the bottom line. */
bool mouse_draw(struct app *app);

/* The band that a click in a row of the screen means; NONE outside the lanes. */
uint32_t mouse_band(struct app *app, int row);
/* Like mouse_band, but NONE in the gap below a band too. */
uint32_t mouse_band_on(struct app *app, int row);
/* The command that the arrow in a cell of the labels stands for; NULL if the cell has none. */
const char *mouse_arrow_command(struct app *app, int column, int row);

#endif
