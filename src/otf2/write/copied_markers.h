/* The markers of an archive that is being written. Private to src/otf2. */
#ifndef TVIEW_OTF2_WRITE_COPIED_MARKERS_H
#define TVIEW_OTF2_WRITE_COPIED_MARKERS_H

#include "model/selection.h"
#include "otf2/archive/markers.h"
#include "otf2/write/renumber.h"

/* Writes those that touch the window, clipped to it, unless they are about ranks that are not
 * selected. */
OTF2_ErrorCode copied_markers_write(const struct marker_file *markers, const struct archive *source,
                                    const struct numbering *numbering,
                                    const struct selection *selection, OTF2_Archive *archive);

#endif
