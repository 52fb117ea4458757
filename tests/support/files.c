#include "tests/support/files.h"

#include "base/files/folders.h"
#include "tests/support/check.h"

#include <stdio.h>

static char *scratch_root;
static ARRAY(char *) paths;

static void remove_scratch(void) {
    if (!getenv("TVIEW_TEST_KEEP"))
        remove_tree(scratch_root);
    array_each(path, &paths)
        free(*path);
    array_free(&paths);
    free(scratch_root);
}

const char *path_in(const char *folder, const char *name) {
    array_push(&paths, string_format("%s/%s", folder, name));
    return *array_last(&paths);
}

const char *scratch_folder(void) {
    if (!scratch_root) {
        const char *temporary = getenv("TMPDIR");
        scratch_root = string_format("%s/tview-test-XXXXXX", temporary ? temporary : "/tmp");
        check(mkdtemp(scratch_root));
        atexit(remove_scratch);
    }
    path_in(scratch_root, "XXXXXX");
    check(mkdtemp(*array_last(&paths)));
    return *array_last(&paths);
}

byte_array file_read(const char *path) {
    FILE *file = fopen(path, "rb");
    check(file);
    byte_array content = {0};
    for (int byte; (byte = getc_unlocked(file)) != EOF;)
        array_push(&content, (uint8_t)byte);
    fclose(file);
    array_push(&content, 0);
    content.count--;
    return content;
}

void file_write(const char *path, const void *bytes, size_t size) {
    remove(path); /* Some file systems flush to disk when a file is overwritten in place. */
    FILE *file = fopen(path, "wb");
    check(file);
    size_t written = fwrite(bytes, 1, size, file);
    check(fclose(file) == 0 && written == size);
}
