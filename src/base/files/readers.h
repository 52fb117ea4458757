/* Who, besides its owner, may read a copy of some files: nobody who cannot read all of them. */
#ifndef TVIEW_BASE_FILES_READERS_H
#define TVIEW_BASE_FILES_READERS_H

#include <stdbool.h>
#include <sys/stat.h>

/* A zeroed one allows all whom the umask allows. */
struct readers {
    enum { READERS_ALL, READERS_GROUP, READERS_OWNER } circle;
    gid_t group; /* With READERS_GROUP. */
};

/* Keeps those who may read a file, or enter a folder. A path that is not there changes nothing. */
void readers_narrow(struct readers *readers, const char *path);
/* Keeps those who may enter the folders above a path. Those that also lie above `copy` guard it
 * too, and do not count. */
void readers_narrow_by_folders(struct readers *readers, const char *path, const char *copy);

/* The mode to create a file with, or with `is_folder` a folder. */
mode_t readers_first_mode(struct readers readers, bool is_folder);
/* Opens what was so created to its readers. Where that fails, it stays private. */
void readers_admit(struct readers readers, int file);
/* The same for a folder and all in it, whatever those were created with. */
void readers_admit_to_tree(struct readers readers, const char *path);

#endif
