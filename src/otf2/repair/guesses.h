/* Makes up for lost global definitions. Private to this folder. */
#ifndef TVIEW_OTF2_REPAIR_GUESSES_H
#define TVIEW_OTF2_REPAIR_GUESSES_H

#include "base/buffer.h"
#include "otf2/archive/archive.h"

/* Adds to the catalog what the event files need and it lacks, and to `told` a clause for each kind
 * of guess. The archive's stamp then covers the guesses. */
void guess_definitions(struct archive *archive, buffer *told);

#endif
