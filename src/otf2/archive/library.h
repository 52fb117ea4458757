/* Opens libotf2's reader, and captures the messages that it would print. */
#ifndef TVIEW_OTF2_ARCHIVE_LIBRARY_H
#define TVIEW_OTF2_ARCHIVE_LIBRARY_H

#include "base/error.h"

#include <otf2/otf2.h>
#include <stdbool.h>

/* Opens a reader, and sends the messages to library_complaint. Returns NULL on failure. */
OTF2_Reader *library_open(const char *anchor_path);

/* The library's first complaint on this thread since library_open: the informative one. */
const char *library_complaint(void);

#endif
