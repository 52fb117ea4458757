/* Keeps libotf2 from printing. */
#ifndef TVIEW_OTF2_ARCHIVE_LIBRARY_H
#define TVIEW_OTF2_ARCHIVE_LIBRARY_H

#include "base/error.h"

#include <otf2/otf2.h>
#include <stdbool.h>

void library_be_quiet(void);
bool library_has_complained(void);

/* Does the first of those too. Returns NULL on failure. */
OTF2_Reader *library_open(const char *anchor_path);

/* The library's first complaint on this thread since library_be_quiet: the informative one. */
const char *library_complaint(void);

/* libotf2 3.0 gathers smaller chunks than this in a buffer. If writing that out fails, as on a full
 * disk, it frees the buffer and goes on using it. A file of this size or more needs such chunks. */
enum { LIBRARY_SAFE_CHUNK = 4 << 20 };

#endif
