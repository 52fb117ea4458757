/* Turns what the terminal sends into the app's inputs. */
#ifndef TVIEW_TUI_KEYBOARD_H
#define TVIEW_TUI_KEYBOARD_H

#include "app/app.h"

/* Call once, after terminal_open. */
void keyboard_start(void);

/* Returns false when nothing more has been typed. */
bool keyboard_read(struct input *input);

/* Reads until no answer of the terminal is due. Keys that come before that are dropped. */
void keyboard_await_answers(void);
/* Call before the terminal goes to another program, which would take the answers and mouse reports
 * that are still on their way for typing. */
void keyboard_drain(void);

#endif
