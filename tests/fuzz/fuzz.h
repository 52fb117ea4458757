/* The fuzz targets. docs/fuzzing.md says how to run them. */
#ifndef TVIEW_TESTS_FUZZ_FUZZ_H
#define TVIEW_TESTS_FUZZ_FUZZ_H

#include "base/array.h"
#include "tests/fuzz/bundle.h"
#include "tests/support/rng.h"

struct fuzz_target {
    const char *name;
    /* One of these two. The bundle's files are in the working folder. */
    void (*read_bytes)(const uint8_t *bytes, size_t size);
    void (*read_files)(const bundle *files);
    /* For a bundle: changes one file. Its plan is changed elsewhere. */
    void (*mutate)(bundle *files, struct rng *rng);
};

extern const struct fuzz_target events_target, definitions_target, index_file_target, logs_target,
    filters_target, config_target;

/* Each input starts with this folder empty, and as the working folder. */
const char *sandbox_folder(void);
void sandbox_clear(void);
/* `name` may begin with folders, which are made. */
void sandbox_write(const char *name, const void *bytes, size_t size);
/* A file of the repository, by its path there. The caller frees the result. */
char *repository_path(const char *name);

/* One of libFuzzer's own changes. */
void mutate_bytes(byte_array *bytes);

_Noreturn void fuzz_fail(const char *what, const char *detail);
#define require(condition, detail) ((condition) ? (void)0 : fuzz_fail(#condition, detail))

#endif
