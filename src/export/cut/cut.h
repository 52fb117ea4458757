/* Writes a selection as a new OTF2 archive. docs/export.md says what it holds. */
#ifndef TVIEW_EXPORT_CUT_CUT_H
#define TVIEW_EXPORT_CUT_CUT_H

#include "load/trace.h"
#include "model/selection.h"

/* Fails as export_cut would if the name is taken or cannot be made, and needs no trace for it. */
bool cut_check_folder(const char *folder, struct error *error);

/* Writes FOLDER/traces.otf2 from a loaded trace, with its filters. The folder must be new or empty.
 * After a failure or a cancellation, nothing is left behind. No other thread may open a
 * trace meanwhile: libotf2 has one error handler for the whole process. After success,
 * `error` has a warning, or is empty. */
bool export_cut(const struct trace *trace, const struct selection *selection, const char *folder,
                const cancel_token *cancel, struct error *error);

#endif
