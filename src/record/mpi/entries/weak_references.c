/* A program that runs on several versions of an MPI, as mpi4py's wheels do, refers to the newer
 * functions weakly, and does without those that are null. The loader has bound them all to our
 * entries, so those that the MPI lacks are made null again. Declared in entry.h. */
#include "record/mpi/entry.h"

#include "record/module_span.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* NOLINTBEGIN(performance-no-int-to-ptr) */
struct reference {
    uintptr_t *slot;
    const char *name;
    bool is_protected;
    struct reference *next;
};

struct search {
    struct module_span own;
    struct reference *found;
};

static const ElfW(Phdr) * segment_of(const struct dl_phdr_info *module, uint32_t type) {
    for (size_t i = 0; i < module->dlpi_phnum; i++)
        if (module->dlpi_phdr[i].p_type == type)
            return &module->dlpi_phdr[i];
    return NULL;
}

static uintptr_t dynamic_value(const struct dl_phdr_info *module, int tag) {
    const ElfW(Phdr) *segment = segment_of(module, PT_DYNAMIC);
    const ElfW(Dyn) *item = segment ? (void *)(module->dlpi_addr + segment->p_vaddr) : NULL;
    for (; item && item->d_tag != DT_NULL; item++)
        if (item->d_tag == tag)
            return item->d_un.d_val;
    return 0;
}

/* The loader has added the module's address, unless the section is read-only. */
static const void *dynamic_table(const struct dl_phdr_info *module, int tag) {
    uintptr_t address = dynamic_value(module, tag);
    return (const void *)(address < module->dlpi_addr ? module->dlpi_addr + address : address);
}

static uintptr_t page_of(uintptr_t address) {
    return address & -(uintptr_t)getpagesize();
}

static int find_references(struct dl_phdr_info *module, size_t size, void *context) {
    (void)size;
    struct search *search = context;
    const ElfW(Phdr) *relro = segment_of(module, PT_GNU_RELRO);
    const ElfW(Sym) *symbols = dynamic_table(module, DT_SYMTAB);
    const char *names = dynamic_table(module, DT_STRTAB);
    const ElfW(Rela) *relocations = dynamic_table(module, DT_RELA);
    size_t count = dynamic_value(module, DT_RELASZ) / sizeof *relocations;
    for (size_t i = dynamic_value(module, DT_RELACOUNT); i < count; i++) {
        const ElfW(Sym) *symbol = &symbols[ELF64_R_SYM(relocations[i].r_info)];
        uintptr_t offset = relocations[i].r_offset;
        uintptr_t *slot = (uintptr_t *)(module->dlpi_addr + offset);
        if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF ||
            *slot < search->own.first || *slot >= search->own.end)
            continue;
        struct reference *reference = malloc(sizeof *reference);
        if (!reference)
            break;
        bool is_protected =
            relro && offset >= relro->p_vaddr && offset < page_of(relro->p_vaddr + relro->p_memsz);
        *reference = (struct reference){slot, names + symbol->st_name, is_protected, search->found};
        search->found = reference;
    }
    return 0;
}

static void withdraw(const struct reference *reference) {
    void *page = (void *)page_of((uintptr_t)reference->slot);
    if (mprotect(page, 1, PROT_READ | PROT_WRITE) != 0)
        return;
    *reference->slot = 0;
    if (reference->is_protected)
        mprotect(page, 1, PROT_READ);
}
/* NOLINTEND(performance-no-int-to-ptr) */

void withdraw_missing_functions(const void *caller) {
    struct loaded_module own = {0};
    find_loaded_module((uintptr_t)withdraw, &own);
    struct search search = {.own = own.span};
    /* Names must not be looked up during the walk. */
    dl_iterate_phdr(find_references, &search);
    for (struct reference *first; (first = search.found); free(first)) {
        if (!tview_find_symbol(dlsym(RTLD_NEXT, first->name), first->name, caller))
            withdraw(first);
        search.found = first->next;
    }
}
