/* What the app asks of the terminal, beyond showing frames. */
#ifndef TVIEW_TUI_ERRANDS_H
#define TVIEW_TUI_ERRANDS_H

#include "app/app.h"

/* Puts text on the clipboard of the user's own machine, through OSC 52. */
void copy_to_clipboard(const char *text);

/* These two leave the screen's content unknown. */
bool run_editor(const char *file, uint32_t line, struct error *error);
bool show_picture(const struct image *image, enum picture_protocol protocol, struct error *error);

#endif
