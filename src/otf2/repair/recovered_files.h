/* libotf2 reads only whole files with matching names, and no newer ones. Where a trace has none, it
 * is given a temporary folder with links, a new anchor, or the sound start of the definitions.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_REPAIR_RECOVERED_FILES_H
#define TVIEW_OTF2_REPAIR_RECOVERED_FILES_H

#include "otf2/archive/anchor.h"
#include "otf2/archive/library.h"

#define ALL_DEFINITIONS SIZE_MAX

struct recovered_files {
    OTF2_Reader *reader;
    char *folder; /* NULL if the trace's own files serve. */
};

/* The reader sees the first `definition_bytes` of the global definitions. After success, call
 * recovered_files_close. */
bool recovered_files_open(struct recovered_files *recovered, const struct anchor *anchor,
                          size_t definition_bytes, struct error *error);
void recovered_files_close(struct recovered_files *recovered);

#endif
