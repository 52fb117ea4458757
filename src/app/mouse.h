/* What the mouse does in the timeline. */
#ifndef TVIEW_APP_MOUSE_H
#define TVIEW_APP_MOUSE_H

#include "app/app.h"

struct mouse {
    bool dragging;
    int drag_start;
    int drag_end;
};

/* Sees every input first, keys too. Returns false if the input is for the mode to handle. */
bool mouse_handle(struct app *app, const struct input *input);

/* Draws what the mouse is doing. Returns false if it leaves the bottom line to others. */
bool mouse_draw(struct app *app);

#endif
