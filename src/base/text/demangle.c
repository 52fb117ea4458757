#include "base/text/demangle.h"

#include "base/memory.h"

#include <string.h>

/* The demangler's stack grows with the name. */
enum { LONGEST_MANGLED_NAME = 8192 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name, which has no C header. */
char *__cxa_demangle(const char *mangled, char *out, size_t *length, int *status);

char *demangled(const char *name) {
    bool mangled = strncmp(name, "_Z", 2) == 0 && strlen(name) <= LONGEST_MANGLED_NAME;
    char *plain = mangled ? __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    return plain ? plain : string_copy(name);
}
