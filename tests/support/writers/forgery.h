/* Index files with wrong contents and right checksums. */
#ifndef TVIEW_TESTS_SUPPORT_WRITERS_FORGERY_H
#define TVIEW_TESTS_SUPPORT_WRITERS_FORGERY_H

#include "load/trace.h"

typedef void forger(byte_array file, void *context);

/* Writes a loaded trace's index file, as changed by `forge`. */
bool forge_index_file(const struct trace *trace, const char *path, forger *forge, void *context);

#endif
