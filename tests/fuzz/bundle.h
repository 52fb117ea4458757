/* Several files as one input. Each is a line with its name, a blank and its size, and then its
 * bytes. */
#ifndef TVIEW_TESTS_FUZZ_BUNDLE_H
#define TVIEW_TESTS_FUZZ_BUNDLE_H

#include "base/buffer.h"
#include "tests/support/rng.h"

struct bundled_file {
    char *name; /* Relative, and leads nowhere upwards. */
    byte_array bytes;
};

typedef ARRAY(struct bundled_file) bundle;

/* Takes as many files as are well formed. */
bundle bundle_parse(const uint8_t *bytes, size_t size);
buffer bundle_pack(const bundle *files);
void bundle_free(bundle *files);

/* Empty if there is no such file. */
byte_array bundle_bytes(const bundle *files, const char *name);
/* Adds an empty one if there is none. */
byte_array *bundle_need(bundle *files, const char *name);
/* Any whose name matches the glob, in which * matches no slash; or NULL. */
struct bundled_file *bundle_pick(bundle *files, const char *glob, struct rng *rng);
void bundle_remove(bundle *files, struct bundled_file *file);

/* Puts `more` in the place of `count` bytes. It may lie in the array itself. */
void bytes_replace(byte_array *bytes, size_t start, size_t count, byte_array more);

#endif
