/* As much of a terminal as render/backends/ansi.c uses. Any other byte sequence fails the test. */
#ifndef TVIEW_TESTS_TERMINAL_MODEL_H
#define TVIEW_TESTS_TERMINAL_MODEL_H

#include "render/backends/cells.h"

/* Starts zeroed. */
struct terminal_model {
    struct grid shown;
    struct grid sent; /* The last frame, which the next one is a change of. */
    struct glyph_cell pen;
    int column;
    int row;
};

/* Sends the model what grid_print_changes gives, and checks that it then shows the frame.
 * Returns the number of bytes. */
size_t terminal_model_update(struct terminal_model *model, const struct grid *frame);
void terminal_model_free(struct terminal_model *model);

#endif
