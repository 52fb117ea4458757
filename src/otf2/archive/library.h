/* Keeps libotf2 from printing. */
#ifndef TVIEW_OTF2_ARCHIVE_LIBRARY_H
#define TVIEW_OTF2_ARCHIVE_LIBRARY_H

#include "base/error.h"

#include <otf2/otf2.h>
#include <stdbool.h>

void library_be_quiet(void);

/* Calls library_be_quiet too. Returns NULL on failure. */
OTF2_Reader *library_open(const char *anchor_path);

/* The library's first complaint on this thread since library_be_quiet: the informative one. */
const char *library_complaint(void);

#endif
