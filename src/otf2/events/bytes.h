/* Reads OTF2's primitive encodings from untrusted bytes. A read that is out of bounds or malformed
 * gives 0 and notes a fault, so that a caller can read a whole record and check once.
 * Private to src/otf2. */
#ifndef TVIEW_OTF2_EVENTS_BYTES_H
#define TVIEW_OTF2_EVENTS_BYTES_H

#include "base/common.h"

#include <endian.h>
#include <string.h>

enum bytes_fault { BYTES_SOUND, BYTES_EXHAUSTED, BYTES_MALFORMED };

struct bytes {
    const uint8_t *next;
    const uint8_t *end;
    /* Before this, nine bytes can be loaded at once, even past `end`, and are little-endian. */
    const uint8_t *loadable_end;
    bool big_endian;
    bool roomy; /* All reads are known to be loadable, so only bytes_failed checks `end`. */
    enum bytes_fault fault;
};

static inline bool bytes_failed(const struct bytes *bytes) {
    return bytes->fault != BYTES_SOUND || (bytes->roomy && bytes->next > bytes->end);
}

static inline size_t bytes_left(const struct bytes *bytes) {
    return (size_t)(bytes->end - bytes->next);
}

static inline uint64_t load_little_endian(const uint8_t *from) {
    uint64_t value;
    memcpy(&value, from, sizeof value);
    return le64toh(value);
}

static inline uint64_t load_low_bytes(const uint8_t *from, size_t size) {
    static const uint64_t masks[] = {0,          0xff,         0xffff,         0xffffff,
                                     0xffffffff, 0xffffffffff, 0xffffffffffff, 0xffffffffffffff,
                                     UINT64_MAX};
    return load_little_endian(from) & masks[size];
}

/* Returns false, and stops at the end, if fewer bytes are left. */
static inline bool bytes_skip(struct bytes *bytes, uint64_t size) {
    if (UNLIKELY(size > bytes_left(bytes))) {
        bytes->fault = BYTES_EXHAUSTED;
        bytes->next = bytes->end;
        return false;
    }
    bytes->next += size;
    return true;
}

/* An integer of `size` raw bytes, at most 8. */
static inline uint64_t bytes_fixed(struct bytes *bytes, unsigned size) {
    const uint8_t *from = bytes->next;
    if (UNLIKELY(!bytes_skip(bytes, size)))
        return 0;
    if (LIKELY(from < bytes->loadable_end))
        return load_low_bytes(from, size);
    uint64_t value = 0;
    for (unsigned i = 0; i < size; i++)
        value = value << 8 | from[bytes->big_endian ? i : size - 1 - i];
    return value;
}

static inline uint8_t bytes_u8(struct bytes *bytes) {
    if (UNLIKELY(bytes->next >= bytes->end)) {
        bytes->fault = BYTES_EXHAUSTED;
        return 0;
    }
    return *bytes->next++;
}

/* A count byte and that many value bytes. The count 0xff stands for "undefined": all bits set. */
static inline uint64_t bytes_compressed(struct bytes *bytes, unsigned largest_size) {
    unsigned size = bytes->roomy ? *bytes->next++ : bytes_u8(bytes);
    if (LIKELY(size <= largest_size)) {
        if (!bytes->roomy)
            return bytes_fixed(bytes, size);
        bytes->next += size;
        return load_low_bytes(bytes->next - size, size);
    }
    if (size == 0xff)
        return UINT64_MAX >> (64 - 8 * largest_size);
    bytes->fault = BYTES_MALFORMED;
    return 0;
}

static inline uint32_t bytes_c32(struct bytes *bytes) {
    return (uint32_t)bytes_compressed(bytes, 4);
}

static inline uint64_t bytes_c64(struct bytes *bytes) {
    return bytes_compressed(bytes, 8);
}

/* Reads a record's length, and returns its payload as bytes of their own. */
static inline struct bytes bytes_payload(struct bytes *bytes) {
    uint64_t size = bytes_u8(bytes);
    if (size == 0xff)
        size = bytes_fixed(bytes, 8);
    const uint8_t *start = bytes->next;
    bytes_skip(bytes, size);
    return (struct bytes){start, bytes->next, bytes->loadable_end, bytes->big_endian,
                          false, BYTES_SOUND};
}

enum { CHUNK_HEADER_SIZE = 18 };

/* Markers that event and definition files both have in place of a record id. */
enum { MARK_END_OF_CHUNK = 0, MARK_END_OF_FILE = 2, MARK_CHUNK_HEADER = 3 };

struct chunk {
    struct bytes records;
    uint64_t first_event; /* Counted from 1. */
    uint64_t last_event;
};

/* Opens the chunk at `start`, which must lie in the file. Check `records` for failure. */
static inline struct chunk chunk_open(const uint8_t *file, size_t size, size_t start,
                                      size_t chunk_size) {
    enum { LITTLE_ENDIAN_MARK = 0x42, BIG_ENDIAN_MARK = 0x23 };
    struct bytes bytes = {.next = file + start,
                          .end = file + SMALLER(size, start + chunk_size),
                          .loadable_end = file};
    uint8_t mark = bytes_u8(&bytes);
    uint8_t order = bytes_u8(&bytes);
    bytes.big_endian = order == BIG_ENDIAN_MARK;

    if (!bytes.big_endian && size > 9)
        bytes.loadable_end = file + size - 9;
    uint64_t first = bytes_fixed(&bytes, 8);
    uint64_t last = bytes_fixed(&bytes, 8);
    if (!bytes_failed(&bytes) &&
        (mark != MARK_CHUNK_HEADER || (order != LITTLE_ENDIAN_MARK && !bytes.big_endian)))
        bytes.fault = BYTES_MALFORMED;
    return (struct chunk){bytes, first, last};
}

#endif
