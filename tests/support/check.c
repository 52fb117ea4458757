#include "tests/support/check.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char context[512];

void check_context(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(context, sizeof context, format, arguments);
    va_end(arguments);
}

void check_failed(const char *file, int line, const char *format, ...) {
    char message[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    print_error("%s:%d: %s\n", file, line, message);
    if (context[0])
        print_error("    with %s\n", context);
    context[0] = '\0';
    _fail(file, line);
    abort(); /* _fail does not return, but does not say so. */
}

void check_equal_at(const char *file, int line, const char *what, uint64_t actual,
                    uint64_t wanted) {
    if (actual != wanted)
        check_failed(file, line, "%s is %" PRIu64 ", not %" PRIu64, what, actual, wanted);
}

void check_contains_at(const char *file, int line, const char *text, const char *part) {
    if (!strstr(text, part))
        check_failed(file, line, "\"%s\" is not in \"%s\"", part, text);
}
