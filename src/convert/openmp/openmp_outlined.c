/* gcc gives its call of the runtime whatever line came before. But it makes the body of a parallel
 * region or a task into a function, which has the line of the directive, and passes that first.
 * Declared in openmp.h. */
#include "convert/openmp/openmp.h"

#include <elf.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

enum { BYTES_SEARCHED = 1024 };
/* Of x86-64's `lea OFFSET(%rip), %TO` and `mov %FROM, %TO`. */
enum { LEA = 0x8d, LEA_LENGTH = 7, MOV = 0x89, MOV_LENGTH = 3, FIRST_ARGUMENT = 7 };

/* Reads the code that ends at this address of an x86-64 module. */
static bool read_code(int file, uint64_t end, uint8_t code[BYTES_SEARCHED]) {
    Elf64_Ehdr header;
    if (pread(file, &header, sizeof header, 0) != sizeof header || header.e_machine != EM_X86_64)
        return false;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        if (pread(file, &segment, sizeof segment, (off_t)(header.e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return false;
        if (segment.p_type == PT_LOAD && end - segment.p_vaddr <= segment.p_filesz)
            return pread(file, code, BYTES_SEARCHED,
                         (off_t)(segment.p_offset + end - segment.p_vaddr - BYTES_SEARCHED)) ==
                   BYTES_SEARCHED;
    }
    return false;
}

static bool read_code_before(const struct process *process, uint64_t address,
                             uint8_t code[BYTES_SEARCHED]) {
    for (size_t i = process->modules.count; i-- > 0;) {
        const struct module_range *module = &process->modules.items[i];
        if (address < module->first || address >= module->end)
            continue;
        if (module->file->state != MODULE_AS_IT_RAN)
            return false;
        int file = open(module->file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
        bool success = file >= 0 && read_code(file, address - module->bias, code);
        if (file >= 0)
            close(file);
        return success;
    }
    return false;
}

/* The register in the middle bits of such an instruction's third byte; -1 for another one. */
static int register_of(const uint8_t *instruction, uint8_t operation, uint8_t other_bits) {
    bool is_match = (instruction[0] & ~4) == 0x48 && instruction[1] == operation &&
                    (instruction[2] & 0xc7) == other_bits;
    return is_match ? (instruction[0] & 4) * 2 + (instruction[2] >> 3 & 7) : -1;
}

const struct source_line *outlined_body(struct conversion *conversion,
                                        const struct process *process, uint64_t return_address) {
    uint8_t code[BYTES_SEARCHED];
    if (!read_code_before(process, return_address, code))
        return NULL;
    int holder = FIRST_ARGUMENT;
    for (size_t end = BYTES_SEARCHED; end >= LEA_LENGTH; end--) {
        /* In a loop, the address is kept in another register. */
        int from = register_of(code + end - MOV_LENGTH, MOV, 0xc0 | FIRST_ARGUMENT);
        if (holder == FIRST_ARGUMENT && from >= 0)
            holder = from;
        if (register_of(code + end - LEA_LENGTH, LEA, 5) != holder)
            continue;
        int32_t offset;
        memcpy(&offset, code + end - sizeof offset, sizeof offset);
        uint64_t target = return_address - (BYTES_SEARCHED - end) + (uint64_t)(int64_t)offset;
        const struct source_line *body = array_last(&place_of(conversion, process, target)->lines);
        return strstr(body->function, "._omp_fn.") ? body : NULL;
    }
    return NULL;
}
