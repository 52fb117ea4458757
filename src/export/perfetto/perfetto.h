/* Writes a selection as Trace Event JSON. docs/export.md says what it holds. */
#ifndef TVIEW_EXPORT_PERFETTO_PERFETTO_H
#define TVIEW_EXPORT_PERFETTO_PERFETTO_H

#include "load/trace.h"
#include "model/selection.h"

#include <stdio.h>

/* Takes a loaded trace, with its filters. Stops and fails at the first write that fails. */
bool export_perfetto(const struct trace *trace, const struct selection *selection, FILE *out,
                     struct error *error);

#endif
