#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void buffer_add_bytes(buffer *text, const char *bytes, size_t size) {
    if (size == 0)
        return;
    array_reserve(text, text->count + size + 1);
    memcpy(text->items + text->count, bytes, size);
    text->count += size;
    text->items[text->count] = '\0';
}

void buffer_add(buffer *text, const char *more) {
    buffer_add_bytes(text, more, strlen(more));
}

void buffer_format(buffer *text, const char *format, ...) {
    char *more = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&more, format, arguments);
    va_end(arguments);
    if (length < 0)
        memory_exhausted();
    buffer_add_bytes(text, more, (size_t)length);
    free(more);
}

void buffer_clear(buffer *text) {
    text->count = 0;
}
