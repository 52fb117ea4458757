/* Recognises the files that users mistake for OTF2 traces. Private to src/otf2. */
#ifndef TVIEW_OTF2_ARCHIVE_FOREIGN_H
#define TVIEW_OTF2_ARCHIVE_FOREIGN_H

#include "base/common.h"

/* Both say what a file is and what to do next, or return NULL. */
const char *foreign_by_name(const char *path);
const char *foreign_by_content(const uint8_t *start, size_t size);

extern const char sion_advice[];

#endif
