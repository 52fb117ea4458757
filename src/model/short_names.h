/* Shortens regions' names for display. */
#ifndef TVIEW_MODEL_SHORT_NAMES_H
#define TVIEW_MODEL_SHORT_NAMES_H

#include "model/definitions.h"

/* Gives every region a `short_name` that no other has: overloads and instantiations keep the
 * arguments in which they differ. Call it once, when all regions are there. */
void shorten_region_names(struct definitions *definitions);

#endif
