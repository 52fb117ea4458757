/* Finds the files of a trace, of which some may be missing or renamed. Private to src/otf2. */
#ifndef TVIEW_OTF2_ARCHIVE_FILE_SEARCH_H
#define TVIEW_OTF2_ARCHIVE_FILE_SEARCH_H

#include "base/array.h"
#include "otf2/archive/anchor.h"

/* Sets the anchor's paths and `is_renamed`, and its `loss` if there is no anchor file. */
bool find_trace_files(struct anchor *anchor, const char *path, struct error *error);

typedef ARRAY(uint64_t) location_list;

/* The locations that have a file with this ending in a folder, ascending. */
location_list locations_in_folder(const char *folder, const char *ending);
bool holds_event_files(const char *folder);

#endif
