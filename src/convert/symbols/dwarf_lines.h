/* Source lines and inlined calls, read from DWARF with libdw. */
#ifndef TVIEW_CONVERT_SYMBOLS_DWARF_LINES_H
#define TVIEW_CONVERT_SYMBOLS_DWARF_LINES_H

#include "base/array.h"
#include "convert/writer/source_line.h"

/* The inlined functions at an address from the innermost out, and last the real function. */
struct place {
    ARRAY(struct source_line) lines;
};

struct Elf;

/* Borrows both files. Either may be NULL, or lack DWARF. */
struct dwarf_lines *dwarf_lines_open(struct Elf *module, struct Elf *debug_file);
void dwarf_lines_close(struct dwarf_lines *lines);

/* The place has at least one line, whose function may be empty. The caller frees its texts. */
struct place dwarf_place_at(struct dwarf_lines *lines, uint64_t address);

#endif
