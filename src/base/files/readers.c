#include "base/files/readers.h"

#include "base/files/folders.h"
#include "base/memory.h"

#include <dirent.h>
#include <fcntl.h>
#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

static const char access_list[] = "system.posix_acl_access";

void readers_narrow(struct readers *readers, const char *path) {
    struct stat status;
    if (readers->circle == READERS_OWNER || stat(path, &status) != 0)
        return;
    bool is_folder = S_ISDIR(status.st_mode);
    bool group_may = status.st_mode & (is_folder ? S_IXGRP : S_IRGRP);
    if (group_may && status.st_mode & (is_folder ? S_IXOTH : S_IROTH))
        return;
    /* With an access control list, the group's bits do not say what the group may do. */
    bool is_for_group = group_may && getxattr(path, access_list, NULL, 0) <= 0 &&
                        (readers->circle == READERS_ALL || readers->group == status.st_gid);
    *readers = (struct readers){is_for_group ? READERS_GROUP : READERS_OWNER, status.st_gid};
}

void readers_narrow_by_folders(struct readers *readers, const char *path, const char *copy) {
    char *above = realpath(path, NULL);
    char *place = real_parent(copy);
    for (char *slash; above && (slash = strrchr(above, '/')) > above;) {
        *slash = '\0';
        if (place && path_is_within(place, above))
            break;
        readers_narrow(readers, above);
    }
    free(above);
    free(place);
}

mode_t readers_first_mode(struct readers readers, bool is_folder) {
    return (is_folder ? 0777U : 0666U) & (readers.circle == READERS_ALL ? 0777U : 0700U);
}

void readers_admit(struct readers readers, int file) {
    struct stat status;
    if (readers.circle == READERS_ALL || fstat(file, &status) != 0)
        return;
    /* The umask can only be read by setting it. Another thread's file is then private at worst. */
    mode_t mask = umask(077);
    umask(mask);
    mode_t mode = S_ISDIR(status.st_mode) ? 0770 : 0660;
    bool has_group = readers.circle == READERS_GROUP && fchown(file, (uid_t)-1, readers.group) == 0;
    fremovexattr(file, access_list); /* One from the folder may name others. */
    fchmod(file, (mode & (has_group ? 0770U : 0700U) & ~mask) | (status.st_mode & S_ISGID));
}

/* A folder comes after its files, which it guards until then. */
static void admit_below(struct readers readers, int parent, const char *name) {
    int file = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return;
    DIR *folder = fdopendir(file);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (!is_dots(entry->d_name))
            admit_below(readers, file, entry->d_name);
    readers_admit(readers, file);
    if (folder)
        closedir(folder);
    else
        close(file);
}

void readers_admit_to_tree(struct readers readers, const char *path) {
    if (readers.circle != READERS_ALL)
        admit_below(readers, AT_FDCWD, path);
}
