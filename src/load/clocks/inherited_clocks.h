/* A cut has its source's shifted times, and keeps the clock correction as notes. */
#ifndef TVIEW_LOAD_CLOCKS_INHERITED_CLOCKS_H
#define TVIEW_LOAD_CLOCKS_INHERITED_CLOCKS_H

#include "load/clocks/clocks.h"
#include "otf2/write/writer.h"

/* Does nothing unless the clocks are shifted. */
void clocks_write_notes(const struct clocks *clocks, const struct definitions *definitions,
                        struct writer *writer);

/* Reads those notes; without any, the verdict is CLOCKS_UNEXAMINED. Nothing is left to shift. */
struct clocks clocks_inherited(const struct archive *archive);

#endif
