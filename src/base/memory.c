#include "base/memory.h"

#include "base/files/unfinished.h"

#include <malloc.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void (*exhaustion_hook)(void);

/* By default glibc returns each large block to the system at once, and the next lane to load would
 * fault those pages in again. */
void memory_start(void) {
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_TOP_PAD, 2 << 20);
    /* Under `ulimit -v`, an arena for each thread would use up 64 MiB of addresses or more. */
    struct rlimit addresses;
    if (getrlimit(RLIMIT_AS, &addresses) == 0 && addresses.rlim_cur != RLIM_INFINITY)
        mallopt(M_ARENA_MAX, 1);
}

void memory_on_exhaustion(void (*hook)(void)) {
    exhaustion_hook = hook;
}

_Noreturn void memory_exhausted(void) {
    /* Threads tend to run out together. The first ends the process. */
    static atomic_flag is_ending = ATOMIC_FLAG_INIT;
    while (atomic_flag_test_and_set(&is_ending))
        pause();
    if (exhaustion_hook)
        exhaustion_hook();
    unfinished_remove_all();
    fputs(
        "tview: out of memory; try --threads 1 or a higher `ulimit -v`, or run `tview index` in a "
        "job first\n",
        stderr);
    _Exit(1);
}

static void *checked(void *memory) {
    if (!memory)
        memory_exhausted();
    return memory;
}

void *memory_new(size_t count, size_t size) {
    return checked(calloc(LARGER(count, 1), size));
}

void *memory_resize(void *memory, size_t count, size_t size) {
    return checked(reallocarray(memory, LARGER(count, 1), size));
}

void *memory_copy(const void *source, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    if (count > 0)
        memcpy(copy, source, count * size);
    return copy;
}

char *string_copy(const char *text) {
    return checked(strdup(text));
}

char *string_part(const char *text, size_t length) {
    return checked(strndup(text, length));
}

char *string_vformat(const char *format, va_list arguments) {
    char *text = NULL;
    return checked(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *string_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = string_vformat(format, arguments);
    va_end(arguments);
    return text;
}
