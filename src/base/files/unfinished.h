/* Files and folders that are still being written. They are removed if a signal ends the program, or
 * its memory runs out. Any thread may use these functions. */
#ifndef TVIEW_BASE_FILES_UNFINISHED_H
#define TVIEW_BASE_FILES_UNFINISHED_H

#include <sys/types.h>

/* Catches the signals that a user or a limit sends, except those that are ignored. */
void unfinished_catch_signals(void);

/* These two work like open for writing and like mkdir. They fail if the name is taken. */
int unfinished_create_file(const char *path, mode_t mode);
int unfinished_create_folder(const char *path, mode_t mode);
/* Notes a name that is filled in another way. */
void unfinished_add(const char *path);

/* Forgets a name, once its file has been renamed. */
void unfinished_forget(const char *path);
void unfinished_remove(const char *path);

/* For a program that ends at once: from now on, the other functions wait for ever. It is safe in a
 * signal handler. */
void unfinished_remove_all(void);

#endif
