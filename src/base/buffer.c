#include "base/buffer.h"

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
    va_list arguments;
    va_start(arguments, format);
    char *more = string_vformat(format, arguments);
    va_end(arguments);
    buffer_add(text, more);
    free(more);
}

void buffer_clear(buffer *text) {
    text->count = 0;
}

void buffer_set(buffer *text, const char *content) {
    buffer_clear(text);
    buffer_add(text, content);
}

char *buffer_take(buffer *text) {
    char *string = string_copy(buffer_text(text));
    array_free(text);
    return string;
}
