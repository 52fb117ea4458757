/* The interactive viewer. */
#ifndef TVIEW_TUI_TUI_H
#define TVIEW_TUI_TUI_H

#include "app/app.h"

/* Runs until the user quits. A signal that ends the process does so after the terminal is restored.
 */
bool tui_run(struct app *app, struct trace *trace, struct error *error);

#endif
