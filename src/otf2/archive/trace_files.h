/* Keeps an output from overwriting a trace's files, or from exposing their content. */
#ifndef TVIEW_OTF2_ARCHIVE_TRACE_FILES_H
#define TVIEW_OTF2_ARCHIVE_TRACE_FILES_H

#include "base/files/readers.h"
#include "otf2/archive/archive.h"

/* Fails if writing to the path would change the trace, through whatever links. */
bool trace_files_check_output(const struct archive *archive, const char *path, struct error *error);

/* Who may read a copy of the trace's content that is written to `copy`. */
struct readers trace_files_readers(const struct archive *archive, const char *copy);

#endif
