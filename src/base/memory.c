#include "base/memory.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static void (*exhaustion_hook)(void);

/* By default, glibc gives each large block back at once, and the next lane faults its pages in
 * anew. */
void memory_start(void) {
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    mallopt(M_TRIM_THRESHOLD, 16 << 20);
    mallopt(M_TOP_PAD, 2 << 20);
}

void memory_on_exhaustion(void (*hook)(void)) {
    exhaustion_hook = hook;
}

_Noreturn void memory_exhausted(void) {
    if (exhaustion_hook)
        exhaustion_hook();
    fputs("tview: out of memory; try --threads 1, or raise `ulimit -v`\n", stderr);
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

char *string_format(const char *format, ...) {
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return checked(length < 0 ? NULL : text);
}
