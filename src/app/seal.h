/* A seal is a checksum at the end of a PNG, SVG or JSON export, which viewers ignore. It shows that
 * tview wrote the file and nobody has changed it, so that it is safe to replace. */
#ifndef TVIEW_APP_SEAL_H
#define TVIEW_APP_SEAL_H

#include "app/app.h"

/* Returns a stream to write one whole export to, and then to give to seal_end. For a format that
 * has no seal, it is `out` itself. Failures to write are left in the error flag of `out`. */
FILE *seal_begin(enum export_format format, FILE *out);
void seal_end(FILE *stream, const FILE *out);

/* Whether the path is free, or names a file with an unbroken seal. */
bool seal_allows_replacing(enum export_format format, const char *path);

#endif
