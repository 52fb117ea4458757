#include "convert/symbols/elf_symbols.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Followed by a NUL. NULL if the file does not have that much. */
static void *read_part(int file, uint64_t offset, uint64_t size) {
    struct stat status;
    if (fstat(file, &status) != 0 || size > (uint64_t)status.st_size)
        return NULL;
    void *part = memory_new(size + 1, 1);
    if (pread(file, part, size, (off_t)offset) == (ssize_t)size)
        return part;
    free(part);
    return NULL;
}

/* Without a version, or what compilers add to the pieces and copies of a function. */
static char *plain_name(const char *name) {
    static const char *const suffixes[] = {"@",     ".constprop", ".isra",       ".part",
                                           ".cold", ".lto_priv",  ".localalias", ".llvm."};
    char *plain = string_copy(name);
    for (size_t i = 0; i < COUNT_OF(suffixes); i++) {
        char *suffix = strstr(plain, suffixes[i]);
        if (suffix && suffix != plain)
            *suffix = '\0';
    }
    return plain;
}

/* An undefined function with an address counts: that is how a program that is not position
 * independent refers to a library's. */
static void add_table(elf_symbols *symbols, int file, const Elf64_Shdr *table,
                      const Elf64_Shdr *strings) {
    Elf64_Sym *entries = read_part(file, table->sh_offset, table->sh_size);
    char *names = read_part(file, strings->sh_offset, strings->sh_size);
    for (size_t i = 0; entries && names && i < table->sh_size / sizeof *entries; i++) {
        const Elf64_Sym *entry = &entries[i];
        if (ELF64_ST_TYPE(entry->st_info) == STT_FUNC && entry->st_value &&
            entry->st_name < strings->sh_size && names[entry->st_name])
            array_push(symbols, (struct elf_symbol){entry->st_value, LARGER(entry->st_size, 1),
                                                    plain_name(names + entry->st_name)});
    }
    free(entries);
    free(names);
}

/* Of aliases, the one that people know comes first: read before __read, MPI_Send before PMPI_Send.
 */
static int compare_symbols(const void *left, const void *right) {
    const struct elf_symbol *a = left;
    const struct elf_symbol *b = right;
    int order = COMPARE(a->address, b->address);
    order = order ? order : COMPARE(strspn(a->name, "_"), strspn(b->name, "_"));
    order = order ? order : COMPARE(strlen(a->name), strlen(b->name));
    return order ? order : strcmp(a->name, b->name);
}

static void drop_aliases(elf_symbols *symbols) {
    array_sort(symbols, compare_symbols);
    size_t kept = 0;
    array_each(symbol, symbols) {
        if (kept > 0 && symbols->items[kept - 1].address == symbol->address)
            free(symbol->name);
        else
            symbols->items[kept++] = *symbol;
    }
    symbols->count = kept;
}

/* NULL if the file is not 64-bit ELF. */
static Elf64_Ehdr *read_header(int file) {
    Elf64_Ehdr *header = read_part(file, 0, sizeof *header);
    if (header && memcmp(header->e_ident, ELFMAG, SELFMAG) == 0 &&
        header->e_ident[EI_CLASS] == ELFCLASS64)
        return header;
    free(header);
    return NULL;
}

struct build_id elf_build_id(const char *path) {
    struct build_id id = {""};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return id;
    Elf64_Ehdr *header = read_header(file);
    Elf64_Phdr *segments =
        header ? read_part(file, header->e_phoff, header->e_phnum * sizeof *segments) : NULL;
    for (size_t i = 0; segments && i < header->e_phnum; i++) {
        const Elf64_Phdr *segment = &segments[i];
        uint8_t *notes = segment->p_type == PT_NOTE
                             ? read_part(file, segment->p_offset, segment->p_filesz)
                             : NULL;
        if (notes)
            find_build_id(notes, segment->p_filesz, segment->p_align, &id);
        free(notes);
    }
    free(segments);
    free(header);
    close(file);
    return id;
}

elf_symbols elf_symbols_read(const char *path) {
    elf_symbols symbols = {0};
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return symbols;
    Elf64_Ehdr *header = read_header(file);
    Elf64_Shdr *sections =
        header ? read_part(file, header->e_shoff, header->e_shnum * sizeof *sections) : NULL;
    for (size_t i = 0; sections && i < header->e_shnum; i++)
        if ((sections[i].sh_type == SHT_SYMTAB || sections[i].sh_type == SHT_DYNSYM) &&
            sections[i].sh_link < header->e_shnum)
            add_table(&symbols, file, &sections[i], &sections[sections[i].sh_link]);
    free(sections);
    free(header);
    close(file);
    drop_aliases(&symbols);
    return symbols;
}

void elf_symbols_free(elf_symbols *symbols) {
    array_each(symbol, symbols)
        free(symbol->name);
    array_free(symbols);
}

const struct elf_symbol *elf_symbol_at(const elf_symbols *symbols, uint64_t address) {
    size_t low = 0;
    for (size_t high = symbols->count; low < high;) {
        size_t middle = (low + high) / 2;
        if (symbols->items[middle].address <= address)
            low = middle + 1;
        else
            high = middle;
    }
    const struct elf_symbol *symbol = low > 0 ? &symbols->items[low - 1] : NULL;
    return symbol && address - symbol->address < symbol->size ? symbol : NULL;
}
