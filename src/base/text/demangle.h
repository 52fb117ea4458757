/* Returns a C++ name demangled, and any other name as it is. The caller frees the result. */
#ifndef TVIEW_BASE_TEXT_DEMANGLE_H
#define TVIEW_BASE_TEXT_DEMANGLE_H

#include <stddef.h>

char *demangled(const char *name);

#endif
