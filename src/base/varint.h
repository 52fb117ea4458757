/* Integers packed seven bits to the byte, for data that tview wrote itself: reading checks no
 * bounds, but takes at most VARINT_MAX_SIZE bytes. */
#ifndef TVIEW_BASE_VARINT_H
#define TVIEW_BASE_VARINT_H

#include "base/common.h"

enum { VARINT_MAX_SIZE = 10 };

/* Returns the position after the value. */
static inline uint8_t *varint_put(uint8_t *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static inline uint64_t varint_take(const uint8_t **in) {
    const uint8_t *next = *in;
    uint64_t byte = *next++;
    if (byte < 0x80) {
        *in = next;
        return byte;
    }
    uint64_t value = byte & 0x7f;
    for (unsigned shift = 7; byte >= 0x80 && shift < 64; shift += 7) {
        byte = *next++;
        value |= (byte & 0x7f) << shift;
    }
    *in = next;
    return value;
}

/* Zigzag encoding maps a signed difference so that small values of either sign pack well. */
static inline uint64_t zigzag(uint64_t difference) {
    return difference << 1 ^ -(difference >> 63);
}

static inline uint64_t unzigzag(uint64_t folded) {
    return folded >> 1 ^ -(folded & 1);
}

#endif
