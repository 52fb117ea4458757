/* Guesses global definitions that are lost. Private to src/otf2. */
#ifndef TVIEW_OTF2_REPAIR_RECOVERED_DEFINITIONS_H
#define TVIEW_OTF2_REPAIR_RECOVERED_DEFINITIONS_H

#include "base/buffer.h"
#include "otf2/archive/archive.h"

/* Adds the definitions that the event files need and the catalog lacks. Appends a clause to `told`
 * for each kind of guess. The archive's fingerprint then covers the guesses. */
void recover_definitions(struct archive *archive, buffer *told);

#endif
