/* The inspector's lines of source code. */
#ifndef TVIEW_APP_PANES_SOURCE_LINES_H
#define TVIEW_APP_PANES_SOURCE_LINES_H

#include "app/panes/source.h"
#include "render/display.h"

struct source_excerpt {
    struct source_place place;
    const struct source_file *file; /* Valid until the next excerpt is found. */
};

/* The place must have a file. */
struct source_excerpt source_excerpt_at(struct source_map *map, struct source_place place);

/* How many lines of a terminal it can fill. */
int source_excerpt_lines(const struct source_excerpt *excerpt);

/* From the pen to its right end. One line has the file's name and the code side by side. More have
 * the path, and below it the code with its neighbours. */
void source_excerpt_draw(const struct source_excerpt *excerpt, struct pen pen, int lines);

#endif
