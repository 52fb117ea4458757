/* The terminal's modes, and what it can show. ncurses keeps the modes and decodes keys; frames are
 * written by render/backends/ansi.h, since ncurses has true colour only for a few rare values of
 * TERM. */
#ifndef TVIEW_TUI_TERMINAL_H
#define TVIEW_TUI_TERMINAL_H

#include "app/app.h"

/* Whether standard output is a terminal that can move its cursor. */
bool terminal_is_usable(void);

/* The colours that the environment and terminfo promise. It needs no open terminal. */
enum colour_depth terminal_colour_depth(void);

/* Takes the terminal over. It is given back on every way out, crashes included. */
bool terminal_open(struct error *error);
void terminal_close(void);

/* Turns mouse reports off until terminal_return. */
void terminal_stop_mouse(void);
/* Lends the terminal to the shell or an editor, and takes it again. */
void terminal_leave(void);
void terminal_return(void);

struct screen_size terminal_size(void);
int terminal_input_descriptor(void);
/* Returns false once the terminal is gone. */
bool terminal_write(const char *text);

/* Becomes readable when a signal came; terminal_take_signal then returns it, or 0. */
int terminal_signal_descriptor(void);
int terminal_take_signal(void);
/* Stops the process, or as Ctrl-Z does its whole job, until it is continued. */
void terminal_suspend(bool whole_job);

#endif
