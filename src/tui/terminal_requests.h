/* What the app asks of the terminal, beyond showing frames. */
#ifndef TVIEW_TUI_TERMINAL_REQUESTS_H
#define TVIEW_TUI_TERMINAL_REQUESTS_H

#include "app/app.h"

/* Sends text to the clipboard of the user's own machine, through OSC 52. No terminal tells whether
 * it took the text, so this returns a line that says how far the text is known to have come. */
const char *copy_to_clipboard(const char *text);

/* These two take over the screen, so it must be redrawn in full afterwards. */
bool run_editor(const char *file, uint32_t line, struct error *error);
bool show_picture(const struct image *image, enum picture_protocol protocol, struct error *error);

#endif
