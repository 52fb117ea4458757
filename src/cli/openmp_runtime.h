/* Gets a command's OpenMP onto a runtime that has OMPT. */
#ifndef TVIEW_CLI_OPENMP_RUNTIME_H
#define TVIEW_CLI_OPENMP_RUNTIME_H

#include "base/buffer.h"
#include "base/files/folders.h"

/* If a program that the command names needs libgomp, and LLVM's libomp can stand in, sets that up
 * in this process's environment. Adds lines to `notes`. */
void set_up_openmp(const path_list *named, const char *logs, buffer *notes);

/* After the run: adds a line if libgomp was loaded, unless that was foreseen. */
void note_unrecorded_openmp(const char *folder, buffer *notes);

#endif
