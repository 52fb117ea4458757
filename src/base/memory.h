/* Allocation that never returns NULL: without memory, the process ends with a message and status 1.
 * Everything here is released with free. */
#ifndef TVIEW_BASE_MEMORY_H
#define TVIEW_BASE_MEMORY_H

#include "base/common.h"

#include <stdarg.h>
#include <stdlib.h>

#define NEVER_NULL __attribute__((returns_nonnull))

/* Returns zeroed memory. */
void *memory_new(size_t count, size_t size) NEVER_NULL;
void *memory_resize(void *memory, size_t count, size_t size) NEVER_NULL;
void *memory_copy(const void *source, size_t count, size_t size) NEVER_NULL;
char *string_copy(const char *text) NEVER_NULL;
/* Copies the first `length` bytes, or fewer if the text ends before. */
char *string_part(const char *text, size_t length) NEVER_NULL;
char *string_format(const char *format, ...) PRINTF_LIKE(1) NEVER_NULL;
char *string_vformat(const char *format, va_list arguments)
    __attribute__((format(printf, 1, 0))) NEVER_NULL;

/* Call once, at the start of a program that will build an index. */
void memory_start(void);

_Noreturn void memory_exhausted(void);
/* `hook` runs before the message is printed, so that a front end can give the terminal back. */
void memory_on_exhaustion(void (*hook)(void));

#endif
