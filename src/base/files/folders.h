#ifndef TVIEW_BASE_FILES_FOLDERS_H
#define TVIEW_BASE_FILES_FOLDERS_H

#include "base/array.h"
#include "base/files/listing.h"

bool is_empty_folder(const char *path);
/* Removes as much as it can, and follows no link. It is safe in a signal handler. */
void remove_tree(const char *path);

/* The real path of the folder that a file lies in, or would. NULL if there is no such folder. The
 * caller frees it. */
char *real_parent(const char *path);
/* Whether a real path is a folder's, or lies below it. */
bool path_is_within(const char *path, const char *folder);
bool exists_in(const char *folder, const char *name);
void remove_in(const char *folder, const char *name);
/* Returns 0, also if it is there already, or an errno value. */
int make_folder_in(const char *folder, const char *name);
/* As open(2), of a file in a folder. It adds O_CLOEXEC. */
int open_in(const char *folder, const char *name, int flags);

typedef ARRAY(char *) path_list;

/* What lies in FOLDER/NAME and does not begin with a dot, in the order of names. It sets
 * errno, to 0 if the folder could be read. */
path_list paths_in(const char *folder, const char *name);
void path_list_free(path_list *paths);

#endif
