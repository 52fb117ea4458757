/* Who, besides its owner, may read a copy of some files: nobody who cannot read all of them. */
#ifndef TVIEW_BASE_FILES_READERS_H
#define TVIEW_BASE_FILES_READERS_H

#include <stdbool.h>
#include <sys/stat.h>

/* A zeroed struct allows everyone whom the umask allows. */
struct readers {
    enum { READERS_ALL, READERS_GROUP, READERS_OWNER } circle;
    gid_t group; /* With READERS_GROUP. */
};

/* Narrows the readers to those who may read a file or enter a folder. A missing path is ignored. */
void readers_narrow(struct readers *readers, const char *path);
/* Narrows the readers to those who may enter the folders above a path. Folders that also lie above
 * `copy` guard it too, and are ignored. */
void readers_narrow_by_folders(struct readers *readers, const char *path, const char *copy);

/* The mode to create a file with, or with `is_folder` a folder. */
mode_t readers_first_mode(struct readers readers, bool is_folder);
/* Lets the readers read a file made with readers_first_mode. On failure it stays private. */
void readers_admit(struct readers readers, int file);
/* Like readers_admit, for a folder and all in it, whatever their modes. */
void readers_admit_to_tree(struct readers readers, const char *path);

#endif
