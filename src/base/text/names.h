/* The names of regions, made short enough for people to read. */
#ifndef TVIEW_BASE_TEXT_NAMES_H
#define TVIEW_BASE_TEXT_NAMES_H

#include "base/buffer.h"

/* Appends the most informative form of a short name that fits `width` cells, or nothing. The parts
 * that many names share are dropped first: "!$omp ", "MPI_", namespaces, a Fortran module. */
void name_fit(const char *short_name, int width, buffer *text);

/* Whether name_fit gives that text at some width. */
bool name_has_form(const char *short_name, const char *text);

#endif
