/* Files and folders that are still being written, or that serve only this process. They are removed
 * if a signal ends the program, or its memory runs out. What SIGKILL or a crash leaves is removed
 * by the next tview that writes in the same folder. Any thread may use these functions. */
#ifndef TVIEW_BASE_FILES_UNFINISHED_H
#define TVIEW_BASE_FILES_UNFINISHED_H

#include "base/error.h"

#include <sys/types.h>

/* Catches the signals that a user or a limit sends, except those that are ignored. */
void unfinished_catch_signals(void);

/* A new path: `stem`, which may be a folder with its slash, and an ending of fixed length that
 * names this process. The caller frees it. */
char *unfinished_name(const char *stem);
/* Removes a folder's entries with an unfinished_name whose process has ended. A process on another
 * machine counts as ended once its entry has not changed for a week. */
void unfinished_sweep(const char *folder);

/* These two work like open for writing and like mkdir, and fail if the name is taken. They first
 * sweep the folder that it lies in. */
int unfinished_create_file(const char *path, mode_t mode);
int unfinished_create_folder(const char *path, mode_t mode);
/* Creates a hidden folder of a new name. Returns its path, which the caller frees, or NULL. */
char *unfinished_folder_in(const char *parent, mode_t mode, struct error *error);
/* Registers a path that the caller creates by other means. */
void unfinished_add(const char *path);

/* Forgets a name, once its file has been renamed. */
void unfinished_forget(const char *path);
void unfinished_remove(const char *path);

/* Removes all registered paths before the program ends; the other functions then block for ever. It
 * is safe in a signal handler. */
void unfinished_remove_all(void);

#endif
