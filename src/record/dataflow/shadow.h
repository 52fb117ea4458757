/* A tag for each byte of the program's memory, in chunks that are mapped on demand. A byte without
 * one has that of its page, so a large block takes shadow only where it is used. */
#ifndef TVIEW_RECORD_DATAFLOW_SHADOW_H
#define TVIEW_RECORD_DATAFLOW_SHADOW_H

#include "record/dataflow/graph.h"

enum { ADDRESS_BITS = 48, CHUNK_BITS = 26, PAGE_BITS = 12 };
enum {
    CHUNKS = 1 << (ADDRESS_BITS - CHUNK_BITS),
    CHUNK_BYTES = 1 << CHUNK_BITS,
    PAGE_BYTES = 1 << PAGE_BITS,
    CHUNK_PAGES = CHUNK_BYTES / PAGE_BYTES,
    WIDEST_ACCESS = 16
};

struct chunk {
    /* Those past the end stay NO_TAG, so an access that reaches them leaves the fast path. */
    uint16_t tags[CHUNK_BYTES + WIDEST_ACCESS];
    uint16_t page_tags[CHUNK_PAGES];
    bool page_has_tags[CHUNK_PAGES];
};

extern HIDDEN struct chunk *_Atomic chunks[CHUNKS];

static inline struct chunk *find_chunk(uint64_t address) {
    return atomic_load_explicit(&chunks[(address >> CHUNK_BITS) % CHUNKS], memory_order_relaxed);
}

static inline size_t page_in_chunk(uint64_t address) {
    return address % CHUNK_BYTES / PAGE_BYTES;
}

/* How much of a range lies in its first page. */
static inline size_t part_in_page(uint64_t address, uint64_t size) {
    return SMALLER(size, PAGE_BYTES - address % PAGE_BYTES);
}

static inline void note_page_has_tags(struct chunk *chunk, uint64_t address) {
    if (!chunk->page_has_tags[page_in_chunk(address)])
        chunk->page_has_tags[page_in_chunk(address)] = true;
}

/* NULL without memory. */
struct chunk *make_chunk(uint64_t address);

uint16_t tag_at(uint64_t address);
void fill_tags(uint16_t *tags, size_t count, uint16_t tag);
/* NO_TAG forgets the range. */
void tag_range(uint64_t address, uint64_t size, uint16_t tag);
/* Copies the tags that single bytes have. */
void copy_tags(uint64_t to, uint64_t from, uint64_t size);

#endif
