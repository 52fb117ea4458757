/* Shell patterns, as fnmatch reads them with no flags. */
#ifndef TVIEW_FILTERS_GLOB_H
#define TVIEW_FILTERS_GLOB_H

#include "model/region.h"

bool glob_matches(const char *glob, const char *name);

/* Whether the glob has a wildcard character. */
bool glob_has_wildcard(const char *glob);

/* Turns a label that a table may have shortened into a glob for short names. Returns NULL for any
 * other text. The caller frees the glob. */
char *glob_for_label(const char *label);

/* Whether a region may be shown under this label. `glob` is the result of glob_for_label. */
bool region_has_label(const struct region *region, const char *label, const char *glob);

#endif
