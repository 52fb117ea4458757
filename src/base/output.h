/* An output file that appears whole or not at all. */
#ifndef TVIEW_BASE_OUTPUT_H
#define TVIEW_BASE_OUTPUT_H

#include "base/error.h"

#include <stdio.h>

struct output {
    FILE *stream;
    const char *path; /* Borrowed. */
    char *temporary;  /* NULL when writing in place. */
};

/* "-" is standard output. Devices, pipes and symbolic links are written in place. */
bool output_open(struct output *output, const char *path, struct error *error);
/* Fails, and leaves an earlier file of that name alone, if any write failed. */
bool output_finish(struct output *output, struct error *error);
void output_abandon(struct output *output);

#endif
