#include "base/checksum.h"

#include <string.h>

enum { CHAINS = CHECKSUM_BLOCK / sizeof(uint64_t), PREFETCH_DISTANCE = 2048 };

/* This step is invertible, so a change to any one word changes the checksum. */
static inline uint64_t absorb(uint64_t state, uint64_t word) {
    state = (state ^ word) * 0x9e3779b97f4a7c15U;
    return state << 29 | state >> 35;
}

uint64_t checksum_of(const uint8_t *bytes, size_t size) {
    uint64_t chains[CHAINS] = {1, 2, 3, 4, 5, 6, 7, 8};
    for (size_t offset = 0; offset < size; offset += CHECKSUM_BLOCK) {
        __builtin_prefetch(bytes + SMALLER(offset + PREFETCH_DISTANCE, size));
#pragma GCC unroll 8
        for (size_t chain = 0; chain < CHAINS; chain++) {
            uint64_t word;
            memcpy(&word, bytes + offset + chain * sizeof word, sizeof word);
            chains[chain] = absorb(chains[chain], word);
        }
    }
    uint64_t sum = size;
    for (size_t chain = 0; chain < CHAINS; chain++)
        sum = absorb(sum, chains[chain]);
    return sum;
}

uint64_t checksum_add(uint64_t sum, const uint8_t *bytes, size_t size) {
    size_t in_blocks = size - size % CHECKSUM_BLOCK;
    uint8_t rest[CHECKSUM_BLOCK] = {0};
    memcpy(rest, bytes + in_blocks, size - in_blocks);
    sum = absorb(absorb(sum, size), checksum_of(bytes, in_blocks));
    return absorb(sum, checksum_of(rest, sizeof rest));
}
