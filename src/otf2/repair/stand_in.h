/* libotf2 reads only whole files with matching names, and no newer ones. Where a trace has none, it
 * is given a temporary folder with links, a new anchor, or the sound start of the definitions.
 * Private to this folder. */
#ifndef TVIEW_OTF2_REPAIR_STAND_IN_H
#define TVIEW_OTF2_REPAIR_STAND_IN_H

#include "otf2/archive/anchor.h"
#include "otf2/archive/library.h"

#define ALL_DEFINITIONS SIZE_MAX

struct stand_in {
    OTF2_Reader *reader;
    char *folder; /* NULL if the trace's own files serve. */
};

/* The reader sees the first `definition_bytes` of the global definitions. After success, call
 * stand_in_close. */
bool stand_in_open(struct stand_in *stand_in, const struct anchor *anchor, size_t definition_bytes,
                   struct error *error);
void stand_in_close(struct stand_in *stand_in);

#endif
