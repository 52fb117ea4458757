/* What the files of this folder share. */
#ifndef TVIEW_RECORD_CORE_CORE_H
#define TVIEW_RECORD_CORE_CORE_H

#include "record/recorder.h"

#include <limits.h>

/* NULL until recording has started. It is safe in a signal handler. */
struct process_header *started_process(void);

/* Opens a file of the process's folder for writing. Returns -1, with errno, on failure. */
int open_in_folder(const char *name);

/* Makes a file longer, with its blocks allocated: a full disk must fail here, and not as SIGBUS in
 * the program. Returns the new part, mapped. On failure it stops recording, and returns NULL. */
void *extend_file(int file, size_t from, size_t size);
void stop_recording(enum stop why, int cause);

/* Tells a converter on another node, which cannot trust our lock, that nothing more will come. It
 * is safe in a signal handler. */
void seal_logs(void);
/* A forked child is recorded, as a process of its own, from its first mark on. */
void start_in_forked_child(void);

uint32_t new_region_id(void);
/* In a forked child, which has neither its parent's mappings nor its other threads. */
void restart_definitions(void);
void restart_marks(void);

#endif
