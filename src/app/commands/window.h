/* Zooming to fit. The other functions of window.c are declared in state.h. */
#ifndef TVIEW_APP_COMMANDS_WINDOW_H
#define TVIEW_APP_COMMANDS_WINDOW_H

#include "app/app.h"

/* Makes the window a stretch of the trace, with a margin on both sides. */
void zoom_to_fit(struct app *app, struct range span);

#endif
