/* The tmux that the viewer runs in, reached by its own command. By default, tmux passes on neither
 * a program's text for the clipboard nor its questions. Each function returns false if there is no
 * such tmux on this machine. */
#ifndef TVIEW_TUI_TMUX_H
#define TVIEW_TUI_TMUX_H

#include "base/common.h"

/* Writes to the terminal that shows this pane, but only if its answers would reach this pane
 * alone. */
bool tmux_write_to_client(const char *sequence);
bool tmux_set_paste_buffer(const char *text);
/* Whether tmux's option set-clipboard is off. */
bool tmux_forbids_clipboard(void);

#endif
