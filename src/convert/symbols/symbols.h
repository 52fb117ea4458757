/* From an address in a program or library to its place in the source, through binutils' addr2line.
 */
#ifndef TVIEW_CONVERT_SYMBOLS_SYMBOLS_H
#define TVIEW_CONVERT_SYMBOLS_SYMBOLS_H

#include "convert/symbols/module_files.h"

/* Names are as the linker knows them. A file is empty, and a line 0, where it is unknown. */
struct source_line {
    char *function;
    char *file;
    uint32_t line;
};

/* At least one: the innermost of any inlined functions, and last the real one. */
struct place {
    ARRAY(struct source_line) lines;
};

struct symbols *symbols_new(void);
/* Adds a line, and returns false, if addr2line could not be run. */
bool symbols_free(struct symbols *symbols, buffer *warnings);

/* `offset` is as in the module's file. The place lives as long as the symbols. With no symbol, or
 * if the file is not as it ran, its
 * function is MODULE+0xOFFSET. */
const struct place *symbols_find(struct symbols *symbols, struct module_file *module,
                                 uint64_t offset);

#endif
