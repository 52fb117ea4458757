#include "base/output.h"

#include "base/memory.h"
#include "base/unfinished.h"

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

char *output_target(const char *path) {
    enum { MOST_LINKS = 40 };
    char *target = string_copy(path);
    char next[PATH_MAX];
    ssize_t length = 0;
    for (int i = 0; i < MOST_LINKS && (length = readlink(target, next, sizeof next)) > 0; i++) {
        char *folder = string_format("%.*s", (int)(basename(target) - target), target);
        struct statfs system;
        bool is_descriptor =
            statfs(*folder ? folder : ".", &system) == 0 && system.f_type == PROC_SUPER_MAGIC;
        free(target);
        target = is_descriptor
                     ? NULL
                     : string_format("%s%.*s", *next == '/' ? "" : folder, (int)length, next);
        free(folder);
        if (!target)
            break;
    }
    return target;
}

static bool open_temporary(struct output *output, struct readers readers) {
    readers_narrow(&readers, output->target);
    char *temporary = string_format("%s.%ld.part", output->target, (long)getpid());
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
    if (output->target ? open_temporary(output, readers)
                       : (output->stream = fopen(path, "we")) != NULL)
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
