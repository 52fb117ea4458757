/* Opens libotf2's reader so that the library prints nothing. Private to this folder. */
#ifndef TVIEW_OTF2_LIBRARY_H
#define TVIEW_OTF2_LIBRARY_H

#include "base/error.h"

#include <otf2/otf2.h>

/* Returns NULL on failure. */
OTF2_Reader *library_open(const char *anchor_path);

/* The library's first complaint on this thread since library_open: the informative one. */
const char *library_complaint(void);

#endif
