#include "base/files/output.h"

#include "base/files/unfinished.h"
#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool fail_to_write(const char *path, struct error *error) {
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool output_check_writable(const char *path, struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        return errno == ENOENT || fail_to_write(path, error);
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode))
        return true;
    if (!(status.st_mode & S_IWUSR))
        return fail(error, "%s is read-only, and is not replaced", path);
    return faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) == 0 || fail_to_write(path, error);
}

/* It stops at a link that stands for an open descriptor. */
static char *follow_links(const char *path, bool *is_descriptor) {
    enum { MOST_LINKS = 40 };
    char *target = string_copy(path);
    char next[PATH_MAX];
    ssize_t length = 0;
    *is_descriptor = false;
    for (int i = 0;
         i < MOST_LINKS && !*is_descriptor && (length = readlink(target, next, sizeof next)) > 0;
         i++) {
        char *folder = string_format("%.*s", (int)(basename(target) - target), target);
        struct statfs system;
        *is_descriptor =
            statfs(*folder ? folder : ".", &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        if (!*is_descriptor) {
            free(target);
            target = string_format("%s%.*s", *next == '/' ? "" : folder, (int)length, next);
        }
        free(folder);
    }
    return target;
}

char *output_target(const char *path) {
    bool is_descriptor = false;
    char *target = follow_links(path, &is_descriptor);
    if (!is_descriptor)
        return target;
    free(target);
    return NULL;
}

/* The descriptor of this process that a path such as /dev/stdout stands for, or -1. */
static int own_descriptor(const char *path) {
    bool is_descriptor = false;
    char *link = follow_links(path, &is_descriptor);
    int number = (int)strtol(basename(link), NULL, 10);
    free(link);
    struct stat named;
    struct stat own;
    bool is_own = is_descriptor && stat(path, &named) == 0 && fstat(number, &own) == 0 &&
                  named.st_dev == own.st_dev && named.st_ino == own.st_ino;
    return is_own ? number : -1;
}

/* Opening a descriptor's file anew would lose the offset that the shell's other commands share. */
static bool open_in_place(struct output *output) {
    int own = own_descriptor(output->path);
    int file = own >= 0 ? fcntl(own, F_DUPFD_CLOEXEC, 0)
                        : open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file < 0)
        return false;
    output->stream = fdopen(file, "w");
    if (!output->stream)
        close(file);
    return output->stream != NULL;
}

static bool open_temporary(struct output *output, struct readers readers) {
    readers_narrow(&readers, output->target);
    char *temporary = unfinished_name(output->target);
    int file = unfinished_create_file(temporary, readers_first_mode(readers, false));
    if (file < 0) {
        free(temporary);
        return false;
    }
    readers_admit(readers, file);
    output->temporary = temporary;
    output->stream = fdopen(file, "w");
    if (!output->stream)
        memory_exhausted();
    return true;
}

bool output_open_for(struct output *output, const char *path, struct readers readers,
                     struct error *error) {
    *output = (struct output){.path = path};
    if (strcmp(path, "-") == 0) {
        *output = (struct output){.stream = stdout, .path = "standard output"};
        return true;
    }
    if (!output_check_writable(path, error))
        return false;
    struct stat existing;
    if (stat(path, &existing) != 0 || S_ISREG(existing.st_mode))
        output->target = output_target(path);
    if (output->target ? open_temporary(output, readers) : open_in_place(output))
        return true;
    fail_to_write(path, error);
    free(output->target);
    return false;
}

bool output_open(struct output *output, const char *path, struct error *error) {
    return output_open_for(output, path, (struct readers){0}, error);
}

void output_abandon(struct output *output) {
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unfinished_remove(output->temporary);
    free(output->temporary);
    free(output->target);
}

bool output_finish(struct output *output, struct error *error) {
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && output->stream != stdout) {
        written = fclose(output->stream) == 0;
        output->stream = NULL;
    }
    if (written && output->temporary)
        written = rename(output->temporary, output->target) == 0;
    if (!written) {
        fail_to_write(output->path, error);
        output_abandon(output);
        return false;
    }
    if (output->temporary)
        unfinished_forget(output->temporary);
    free(output->temporary);
    free(output->target);
    return true;
}
