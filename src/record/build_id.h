/* The linker's build id, which tells one build of a program or library from another. */
#ifndef TVIEW_RECORD_BUILD_ID_H
#define TVIEW_RECORD_BUILD_ID_H

#include "base/common.h"

#include <elf.h>
#include <stdio.h>
#include <string.h>

/* In hex. It is empty for a module that has none. */
struct build_id {
    char text[65];
};

static inline struct build_id build_id_of(const uint8_t *bytes, size_t size) {
    struct build_id id = {""};
    for (size_t i = 0; i < SMALLER(size, sizeof id.text / 2); i++)
        snprintf(id.text + 2 * i, 3, "%02x", bytes[i]);
    return id;
}

/* Fills `id` if the notes of one PT_NOTE segment have it. */
static inline void find_build_id(const uint8_t *notes, size_t size, uint64_t alignment,
                                 struct build_id *id) {
    size_t mask = alignment == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
        Elf64_Nhdr note;
        memcpy(&note, notes + at, sizeof note);
        size_t name = at + sizeof note;
        size_t bytes = (name + note.n_namesz + mask) & ~mask;
        if (bytes + note.n_descsz > size)
            return;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(notes + name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0)
            *id = build_id_of(notes + bytes, note.n_descsz);
        at = (bytes + note.n_descsz + mask) & ~mask;
    }
}

#endif
