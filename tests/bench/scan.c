/* Maps each file and reads every byte, on one thread: the limit for anything that decodes them.
 * Prints a checksum, so that the compiler has to keep the reads. */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { WORDS_PER_BLOCK = 64 };

static _Noreturn void fail(const char *path) {
    perror(path);
    exit(1);
}

/* Unrolled, so that memory sets the pace and not the loop. */
static uint64_t sum_block(const uint64_t *words) {
    uint64_t sum = 0;
#pragma GCC unroll 64
    for (size_t i = 0; i < WORDS_PER_BLOCK; i++)
        sum += words[i];
    return sum;
}

static uint64_t sum_mapping(const void *mapping, size_t size) {
    const uint64_t *words = mapping;
    const uint8_t *bytes = mapping;
    const size_t block_bytes = WORDS_PER_BLOCK * sizeof *words;
    size_t blocks = size / block_bytes;

    uint64_t sum = 0;
    for (size_t block = 0; block < blocks; block++)
        sum += sum_block(words + block * WORDS_PER_BLOCK);
    for (size_t i = blocks * block_bytes; i < size; i++)
        sum += bytes[i];
    return sum;
}

static uint64_t sum_file(const char *path) {
    struct stat status;
    int file = open(path, O_RDONLY);
    if (file < 0 || fstat(file, &status) != 0)
        fail(path);

    uint64_t sum = 0;
    size_t size = (size_t)status.st_size;
    if (size > 0) {
        void *mapping = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
        if (mapping == MAP_FAILED)
            fail(path);
        sum = sum_mapping(mapping, size);
        munmap(mapping, size);
    }
    close(file);
    return sum;
}

int main(int argc, char **argv) {
    if (argc < 2) {
        fputs("usage: scan FILE...\n", stderr);
        return 2;
    }
    uint64_t sum = 0;
    for (int i = 1; i < argc; i++)
        sum += sum_file(argv[i]);
    printf("%" PRIu64 "\n", sum);
    return 0;
}
