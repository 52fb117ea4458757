/* Gets a command's OpenMP onto a runtime that has OMPT. */
#ifndef TVIEW_CLI_OPENMP_RUNTIME_H
#define TVIEW_CLI_OPENMP_RUNTIME_H

#include "base/buffer.h"

/* Returns whether to preload the recorder of OpenMP. If a program that the command names needs
 * libgomp, and LLVM's libomp can stand in, it also sets that up in this process's environment.
 * Adds lines to `notes`. */
bool set_up_openmp(char *const *command, const char *logs, buffer *notes);

/* After the run: adds a line if libgomp was loaded, unless that was foreseen. */
void note_unrecorded_openmp(const char *folder, buffer *notes);

#endif
