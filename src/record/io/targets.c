/* Whether a name that is wrapped means the C library's function. Declared in io.h. */
#include "record/io/io.h"

#include "record/module_span.h"

/* ISO C reserves these, so whoever defines one must keep its type. */
static bool is_reserved(const char *name) {
    static const char *const names[] = {
        "fclose",  "fflush",  "fgetc",  "fgets",    "fopen",   "fputc",   "fputs",
        "fread",   "freopen", "fseek",  "fwrite",   "getc",    "getchar", "putc",
        "putchar", "puts",    "ungetc", "vfprintf", "vfscanf", "vprintf", "vscanf"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (strcmp(name, names[i]) == 0)
            return true;
    return false;
}

/* Before glibc 2.34, libpthread has the calls at which a thread can be cancelled. */
static bool is_in_c_library(uintptr_t address) {
    struct loaded_module module;
    return find_loaded_module(address, &module) &&
           (strcmp(basename(module.name), "libc.so.6") == 0 ||
            strcmp(basename(module.name), "libpthread.so.0") == 0);
}

any_function *choose_target(const char *name, void (*next)(void), void (*wrapper)(void)) {
    return (any_function *)(is_reserved(name) || is_in_c_library((uintptr_t)next) ? wrapper : next);
}
