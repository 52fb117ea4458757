/* A growing string. A zeroed buffer is empty. */
#ifndef TVIEW_BASE_BUFFER_H
#define TVIEW_BASE_BUFFER_H

#include "base/array.h"

typedef ARRAY(char) buffer;

void buffer_add(buffer *text, const char *more);
void buffer_add_bytes(buffer *text, const char *bytes, size_t size);
void buffer_format(buffer *text, const char *format, ...) PRINTF_LIKE(2);
void buffer_clear(buffer *text);
void buffer_set(buffer *text, const char *content);
/* Returns the text for the caller to free, and leaves the buffer zeroed. */
char *buffer_take(buffer *text) NEVER_NULL;

/* Valid until the buffer next changes. */
static inline const char *buffer_text(const buffer *text) {
    return text->count ? text->items : "";
}

#endif
