/* Graphs in Graphviz's DOT language. */
#ifndef TVIEW_REPORT_DOT_H
#define TVIEW_REPORT_DOT_H

#include <stdio.h>

/* Prints a quoted label that shows each line as it is, whatever its bytes. Lines that are NULL or
 * empty are left out. Not for nodes of the shape `record`, which reads more into a label. */
void dot_print_lines(FILE *out, const char *const *lines, size_t count);

static inline void dot_print_label(FILE *out, const char *text) {
    dot_print_lines(out, &text, 1);
}

#endif
