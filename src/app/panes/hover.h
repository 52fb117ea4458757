/* The line that tells what is under the pointer. */
#ifndef TVIEW_APP_PANES_HOVER_H
#define TVIEW_APP_PANES_HOVER_H

#include "app/app.h"

/* Returns true if it took the bottom line. It leaves that to a notice, and takes the one above. */
bool hover_draw(struct app *app);

#endif
