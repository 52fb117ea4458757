/* The functions in a module's symbol table. addr2line knows neither where one ends, nor how to list
 * them. */
#ifndef TVIEW_CONVERT_SYMBOLS_ELF_SYMBOLS_H
#define TVIEW_CONVERT_SYMBOLS_ELF_SYMBOLS_H

#include "base/array.h"
#include "record/build_id.h"

struct elf_symbol {
    uint64_t address;
    uint64_t size;
    char *name;
};

/* By address, with one name for each. */
typedef ARRAY(struct elf_symbol) elf_symbols;

/* Empty for a file that is missing, or is not 64-bit ELF. */
elf_symbols elf_symbols_read(const char *path);
void elf_symbols_free(elf_symbols *symbols);
/* NULL if the address lies in none. */
const struct elf_symbol *elf_symbol_at(const elf_symbols *symbols, uint64_t address);

struct build_id elf_build_id(const char *path);

#endif
