/* A C++ name as people read it; any other as it is. The caller frees it. */
#ifndef TVIEW_BASE_TEXT_DEMANGLE_H
#define TVIEW_BASE_TEXT_DEMANGLE_H

#include <stddef.h>

char *demangled(const char *name);

#endif
