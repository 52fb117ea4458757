/* Recognises a region by a label that a user has copied from the screen. */
#ifndef TVIEW_FILTERS_LABELS_H
#define TVIEW_FILTERS_LABELS_H

#include "model/definitions.h"

/* For a name that a table may have cut: a glob for short names. Else NULL. The caller frees
 * it. */
char *glob_for_label(const char *label);

/* `glob` is that of the label. */
bool region_has_label(const struct region *region, const char *label, const char *glob);

#endif
