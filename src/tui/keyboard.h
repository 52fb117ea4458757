/* Turns what the terminal sends into the app's inputs. */
#ifndef TVIEW_TUI_KEYBOARD_H
#define TVIEW_TUI_KEYBOARD_H

#include "app/app.h"

/* Call once, after terminal_open. */
void keyboard_start(void);

/* Returns false when nothing more has been typed. */
bool keyboard_read(struct input *input);

#endif
