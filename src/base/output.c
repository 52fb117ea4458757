#include "base/output.h"

#include "base/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool output_open(struct output *output, const char *path, struct error *error) {
    *output = (struct output){.path = path};
    struct stat existing;
    if (strcmp(path, "-") == 0) {
        output->path = "standard output";
        output->stream = stdout;
    } else if (lstat(path, &existing) == 0 && !S_ISREG(existing.st_mode)) {
        output->stream = fopen(path, "we");
    } else {
        output->temporary = string_format("%s.%ld.part", path, (long)getpid());
        output->stream = fopen(output->temporary, "wxe");
    }
    if (output->stream)
        return true;
    fail(error, "cannot write %s: %s", path, strerror(errno));
    free(output->temporary);
    return false;
}

void output_abandon(struct output *output) {
    if (output->stream && output->stream != stdout)
        fclose(output->stream);
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
}

bool output_finish(struct output *output, struct error *error) {
    bool written = fflush(output->stream) == 0 && !ferror(output->stream);
    if (written && output->stream != stdout) {
        written = fclose(output->stream) == 0;
        output->stream = NULL;
    }
    if (written && output->temporary)
        written = rename(output->temporary, output->path) == 0;
    if (!written) {
        fail(error, "cannot write %s: %s", output->path, strerror(errno));
        output_abandon(output);
        return false;
    }
    free(output->temporary);
    return true;
}
