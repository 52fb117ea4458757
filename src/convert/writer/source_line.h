/* A line of a function, and how people read that function's name. */
#ifndef TVIEW_CONVERT_WRITER_SOURCE_LINE_H
#define TVIEW_CONVERT_WRITER_SOURCE_LINE_H

#include "base/common.h"

/* Names are as the linker knows them. A file is empty, and a line 0, where it is unknown. */
struct source_line {
    char *function;
    char *file;
    uint32_t line;
};

/* Demangled, also for gfortran: MODULE::PROCEDURE, and MAIN. The caller frees it. */
char *readable_name(const char *name);

#endif
