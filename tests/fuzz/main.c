/* libFuzzer's entry points. FUZZ_TARGET chooses the target. */
#include "base/text/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/plan.h"

#include <stdio.h>
#include <string.h>

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t room);

static const struct fuzz_target *const targets[] = {&events_target,     &definitions_target,
                                                    &index_file_target, &logs_target,
                                                    &filters_target,    &config_target};

static const struct fuzz_target *target;

void fuzz_fail(const char *what, const char *detail) {
    fprintf(stderr, "ERROR: not true: %s\n", what);
    text_print(stderr, detail);
    fputc('\n', stderr);
    abort();
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    (void)count, (void)arguments;
    text_start();
    const char *name = getenv("FUZZ_TARGET");
    for (size_t i = 0; name && i < COUNT_OF(targets); i++)
        if (strcmp(name, targets[i]->name) == 0)
            target = targets[i];
    if (target)
        return 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        puts(targets[i]->name);
    exit(name ? 2 : 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
    sandbox_clear();
    if (target->read_bytes) {
        target->read_bytes(bytes, size);
        return 0;
    }
    bundle files = bundle_parse(bytes, size);
    array_each(file, &files)
        sandbox_write(file->name, file->bytes.items, file->bytes.count);
    target->read_files(&files);
    bundle_free(&files);
    return 0;
}

void mutate_bytes(byte_array *bytes) {
    enum { MOST_GROWTH = 64 };
    array_reserve(bytes, bytes->count + MOST_GROWTH);
    bytes->count = LLVMFuzzerMutate(bytes->items, bytes->count, bytes->count + MOST_GROWTH);
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t room, unsigned seed) {
    if (target->read_bytes)
        return LLVMFuzzerMutate(bytes, size, room);
    struct rng rng = {seed};
    bundle files = bundle_parse(bytes, size);
    if (rng_one_in(&rng, 3))
        plan_mutate(&files, &rng);
    do
        target->mutate(&files, &rng);
    while (rng_one_in(&rng, 2));
    buffer packed = bundle_pack(&files);
    if (packed.count > 0 && packed.count <= room) {
        size = packed.count;
        memcpy(bytes, packed.items, size);
    }
    array_free(&packed);
    bundle_free(&files);
    return size;
}
