/* gcc gives its call of the runtime whatever line came before. But it makes the body of a parallel
 * region or a task into a function, which has the line of the directive, and passes that first.
 * Declared in openmp.h. */
#include "convert/openmp/openmp.h"

#include <string.h>

enum { BYTES_SEARCHED = 1024 };
/* Of x86-64's `lea OFFSET(%rip), %TO` and `mov %FROM, %TO`. */
enum { LEA = 0x8d, LEA_LENGTH = 7, MOV = 0x89, MOV_LENGTH = 3, FIRST_ARGUMENT = 7 };

/* The register in the middle bits of such an instruction's third byte; -1 for another one. */
static int register_of(const uint8_t *instruction, uint8_t operation, uint8_t other_bits) {
    bool is_match = (instruction[0] & ~4) == 0x48 && instruction[1] == operation &&
                    (instruction[2] & 0xc7) == other_bits;
    return is_match ? (instruction[0] & 4) * 2 + (instruction[2] >> 3 & 7) : -1;
}

const struct source_line *outlined_body(struct conversion *conversion,
                                        const struct process *process, uint64_t return_address) {
    uint64_t own_address;
    struct module_file *module = module_of(conversion, process, return_address, &own_address);
    size_t size = 0;
    const uint8_t *code = code_before(module, own_address, &size);
    int holder = FIRST_ARGUMENT;
    for (size_t end = size; code && end >= LEA_LENGTH && size - end <= BYTES_SEARCHED - LEA_LENGTH;
         end--) {
        /* In a loop, the address is kept in another register. */
        int from = register_of(code + end - MOV_LENGTH, MOV, 0xc0 | FIRST_ARGUMENT);
        if (holder == FIRST_ARGUMENT && from >= 0)
            holder = from;
        if (register_of(code + end - LEA_LENGTH, LEA, 5) != holder)
            continue;
        int32_t offset;
        memcpy(&offset, code + end - sizeof offset, sizeof offset);
        const struct source_line *body =
            function_at(module, own_address - (size - end) + (uint64_t)(int64_t)offset);
        return strstr(body->function, "._omp_fn.") ? body : NULL;
    }
    return NULL;
}
