/* A grid as the bytes that a terminal or a text file takes. */
#ifndef TVIEW_RENDER_BACKENDS_ANSI_H
#define TVIEW_RENDER_BACKENDS_ANSI_H

#include "render/backends/cells.h"

#include <stdio.h>

/* Appends the grid line by line, without trailing blanks. With `styled`, it has colours. */
void grid_print(const struct grid *grid, bool styled, buffer *out);

/* Draws a display list, and writes it as grid_print does. */
void display_write_text(const struct display *display, struct look look, bool styled, FILE *out);

/* Appends the bytes that turn a screen showing `before` into one showing `after`. Only cells that
 * differ are sent. A `before` of another size stands for a screen whose content is unknown. */
void grid_print_changes(const struct grid *before, const struct grid *after, buffer *out);

#endif
